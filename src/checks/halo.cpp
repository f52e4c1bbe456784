#include "checks/halo.hpp"

#include <algorithm>
#include <utility>

#include "core/fail.hpp"

namespace assay::capture {

Halo::Halo(const Layout& layout, const Placement& placement)
    : placement_(placement), has_corners_(layout.halo_corners) {
  const std::int64_t layers = layout.halo;
  if (layers < 0) fail("its layout's halo is negative: {}", layers);
  if (layers > 0 && layout.ids.data() != nullptr)
    fail("a layout with ids has no halo; mark its copies with `owned`");
  const std::size_t axes = placement.global.size();
  if (!layout.periodic.empty()) is_periodic_.resize(axes);
  for (const std::int64_t axis : layout.periodic) {
    if (axis < 0 || std::cmp_greater_equal(axis, axes))
      fail("its layout's periodic names axis {}, and its {} axes count from {}", axis + placement.style.base,
           axes, placement.style.base);
    const auto position = static_cast<std::size_t>(axis);
    is_periodic_[placement.style.reversed ? axes - 1 - position : position] = true;
  }
  if (layers == 0 || element_count(placement.held.extent) == 0) return;
  is_periodic_.resize(axes);
  for (std::size_t axis = 0; axis < axes; ++axis) {
    low_.push_back(std::min(placement.ghosts_low[axis], static_cast<std::uint64_t>(layers)));
    high_.push_back(std::min(placement.ghosts_high[axis], static_cast<std::uint64_t>(layers)));
  }
}

bool Halo::empty() const {
  return std::ranges::none_of(low_, std::identity()) && std::ranges::none_of(high_, std::identity());
}

void Halo::for_each_box(const std::function<void(const GhostBox&)>& visit) const {
  Strides distances(low_.size(), 0);
  visit_from(0, distances, visit);
}

void Halo::visit_from(std::size_t axis, Strides& distances,
                      const std::function<void(const GhostBox&)>& visit) const {
  const bool has_left_block = std::ranges::any_of(distances, std::identity());
  if (axis == distances.size() || (has_left_block && !has_corners_)) {
    if (has_left_block) visit_box(distances, visit);
    return;
  }
  for (auto distance = -static_cast<std::int64_t>(low_[axis]); std::cmp_less_equal(distance, high_[axis]);
       ++distance) {
    distances[axis] = distance;
    visit_from(axis + 1, distances, visit);
  }
  distances[axis] = 0;
}

void Halo::visit_box(const Strides& distances, const std::function<void(const GhostBox&)>& visit) const {
  const Box& held = placement_.held;
  GhostBox box{.local_start = Strides(distances.size(), 0),
               .cells = held,
               .box_in_face = held,
               .face_shape = placement_.global};
  for (std::size_t axis = 0; axis < distances.size(); ++axis) {
    const std::int64_t distance = distances[axis];
    box.layer.side.push_back(static_cast<std::int8_t>(std::clamp<std::int64_t>(distance, -1, 1)));
    box.layer.depth = std::max(box.layer.depth, static_cast<std::uint64_t>(std::abs(distance)));
    if (distance == 0) continue;
    box.local_start[axis] =
        distance < 0 ? distance : static_cast<std::int64_t>(held.extent[axis]) - 1 + distance;
    const auto length = static_cast<std::int64_t>(placement_.global[axis]);
    std::int64_t index = static_cast<std::int64_t>(held.start[axis]) + box.local_start[axis];
    if (is_periodic_[axis]) index = (index % length + length) % length;
    const std::int64_t nearest = std::clamp<std::int64_t>(index, 0, length - 1);
    box.cells.start[axis] = box.box_in_face.start[axis] = static_cast<std::uint64_t>(nearest);
    box.cells.extent[axis] = box.box_in_face.extent[axis] = 1;
    if (index == nearest) {
      box.is_copy = true;
      continue;
    }
    box.face += fmt::format("{}{}{}", box.face.empty() ? "" : "_", index < 0 ? "low" : "high", axis);
    box.box_in_face.start[axis] = static_cast<std::uint64_t>(std::abs(index - nearest) - 1);
    box.face_shape[axis] = index < 0 ? low_[axis] : high_[axis];
  }
  if (box.face.empty()) return visit(box);
  box.is_copy =
      box.is_copy || element_count(placement_.owned.extent) == 0 || !overlap(box.cells, placement_.owned);

  // Beside the block's copies of shared cells, the ghosts are copies too.
  for (std::size_t axis = 0; !box.is_copy && axis < distances.size(); ++axis) {
    const std::uint64_t end = end_of(placement_.owned, axis);
    if (end_of(box.cells, axis) <= end) continue;
    GhostBox copy = box;
    copy.is_copy = true;
    copy.local_start[axis] = static_cast<std::int64_t>(end - held.start[axis]);
    std::tie(box.cells, copy.cells) = cut(box.cells, axis, end);
    std::tie(box.box_in_face, copy.box_in_face) = cut(box.box_in_face, axis, end);
    visit(copy);
  }
  visit(box);
}

}  // namespace assay::capture
