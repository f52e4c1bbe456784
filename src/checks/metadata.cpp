#include "checks/metadata.hpp"

#include <algorithm>

#include "core/fail.hpp"
#include "core/text.hpp"
#include "core/tiling.hpp"

namespace assay::capture {
namespace {

auto values_of(const Limits& limits) {
  const auto& [atol, rtol, scaled, ulp, rel_l2, bits, forbid_nan, allow_type_change, outliers] = limits;
  return std::tuple(atol, rtol, scaled, ulp, rel_l2, bits, forbid_nan, allow_type_change, outliers.count,
                    outliers.percent);
}

/// A block with no cells can have no pointer to ids, and goes with either kind of layout.
bool owns_nothing(const Metadata& array) {
  return array.split == Metadata::Split::Boxes && array.boxes.empty();
}

/// Empty if they are about the same array.
std::string disagreement(const Metadata& first, const Metadata& second) {
  const auto both = [&](std::string_view what, const auto& describe) {
    const auto where = [&](const Metadata& array) {
      return first.rank == second.rank ? "" : fmt::format(" on rank {}", array.rank);
    };
    return fmt::format("its checks disagree on {}: {}{}, and {}{}", what, describe(first), where(first),
                       describe(second), where(second));
  };
  if (first.key.role != second.key.role) {
    return both("what it is", [](const Metadata& array) {
      return std::array{"a check", "an input", "an output"}.at(static_cast<std::size_t>(array.key.role));
    });
  }
  const bool has_layouts = first.split != Metadata::Split::Whole && second.split != Metadata::Split::Whole;
  if (first.split != second.split && !(has_layouts && (owns_nothing(first) || owns_nothing(second)))) {
    return both("how it is split", [](const Metadata& array) {
      return std::array{"no layout", "offsets", "ids"}.at(static_cast<std::size_t>(array.split));
    });
  }
  if (first.is_partial != second.is_partial)
    return both("what its blocks cover",
                [](const Metadata& array) { return array.is_partial ? "a part" : "all"; });
  if (first.info.type != second.info.type)
    return both("the type", [](const Metadata& array) { return array.info.type.name(); });
  if (first.info.shape != second.info.shape) {
    return both("the shape", [](const Metadata& array) { return array.style.shape_text(array.info.shape); }) +
           (has_layouts ? "" : "; a part of an array needs a layout");
  }
  return values_of(first.limits) == values_of(second.limits) ? "" : "its checks give different tolerances";
}

}  // namespace

void Metadata::describe(const LocalBlock& block) {
  const Placement& placement = block.placement();
  split = block.call().is_whole ? Split::Whole : block.has_ids() ? Split::Rows : Split::Boxes;
  info = {block.type(), placement.global};
  style = placement.style;
  limits = block.call().limits;
  is_partial = block.call().layout.partial;
  has_mask = block.has_mask() || is_partial;
  has_halo = block.has_halo();
  const Layout& layout = block.call().layout;
  has_periodic_nodes =
      has_halo && !layout.shared_high.empty() && std::ranges::any_of(layout.periodic, [&](std::int64_t axis) {
        return layout.shared_high[static_cast<std::size_t>(axis)] > 0;
      });
  is_on_device = block.is_on_device();
  doubt_about_host_copy = block.doubt_about_host_copy();
  if (split == Split::Boxes && element_count(placement.owned.extent) > 0) boxes.push_back(placement.owned);
}

void Metadata::merge(Metadata other) {
  if (other.rank != rank) order = std::max(order, other.order);
  if (error.empty()) error = std::move(other.error);
  if (error.empty() && (use == Use::Unselected) != (other.use == Use::Unselected))
    error = "some ranks select it and some do not";
  if (!error.empty() || use == Use::Unselected) return;
  error = disagreement(*this, other);
  if (owns_nothing(*this)) split = other.split;
  has_mask = has_mask || other.has_mask;
  has_halo = has_halo || other.has_halo;
  is_partial = is_partial || other.is_partial;
  has_periodic_nodes = has_periodic_nodes || other.has_periodic_nodes;
  is_on_device = is_on_device || other.is_on_device;
  if (doubt_about_host_copy.empty()) doubt_about_host_copy = std::move(other.doubt_about_host_copy);
  keeps_a_cell = keeps_a_cell || other.keeps_a_cell;
  std::ranges::move(other.boxes, std::back_inserter(boxes));
  box_ranks.insert(box_ranks.end(), other.box_ranks.begin(), other.box_ranks.end());
  // Findings have no use for the seams between so many blocks, and a list of them all would grow with the
  // run.
  constexpr std::size_t kMostSeparateBoxes = 4096;
  for (std::size_t count = boxes.size(); error.empty() && count > kMostSeparateBoxes; --count) {
    if (box_ranks[count - 2] != box_ranks[count - 1] || !continues(boxes[count - 2], boxes[count - 1])) break;
    boxes[count - 2] = hull(boxes[count - 2], boxes[count - 1]);
    boxes.pop_back();
    box_ranks.pop_back();
  }
  rows += other.rows;
  ids_hash += other.ids_hash;
  if (split == Split::Whole) {
    copies_differ =
        copies_differ || (content.cells == other.content.cells && content.values != other.content.values);
  } else {
    content.merge(other.content);
  }
  for (const auto& [name, face] : other.faces) add_face(name, face);
}

void Metadata::add_face(const std::string& name, const GhostFace& face) {
  const auto [own, is_new] = faces.try_emplace(name, face);
  if (is_new) return;
  if (own->second.shape != face.shape) own->second.shape.clear();
  own->second.content.merge(face.content);
}

void Metadata::check_boxes(bool name_ranks) {
  const Tiling tiling = check_tiling(info.shape, boxes);
  if (tiling.first_gap && !is_partial) {
    layout_fault = fmt::format("no block owns {}, from {}", counted(tiling.uncovered_cells, "cell"),
                               style.index_text(*tiling.first_gap));
  }
  if (!tiling.first_overlap) return;
  const auto [first, second] = tiling.first_overlap->boxes;
  layout_fault +=
      fmt::format("{}two blocks own {}, from {}", layout_fault.empty() ? "" : "; ",
                  counted(tiling.overlapped_cells, "cell"), style.index_text(tiling.first_overlap->cell));
  if (name_ranks) layout_fault += fmt::format(" on ranks {} and {}", box_ranks[first], box_ranks[second]);
  if (!tiling.first_gap && boxes[first] == boxes[second] && box_ranks[first] == box_ranks[second])
    layout_fault += kTwiceCheckedAdvice;
}

std::string Metadata::subject() const {
  return key.path() + (source.file.empty() ? "" : fmt::format(" ({})", source.text()));
}

}  // namespace assay::capture
