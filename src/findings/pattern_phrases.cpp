#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>

#include "core/text.hpp"
#include "findings/phrases.hpp"

namespace assay::findings {
namespace {

using Words = std::vector<std::string>;

constexpr std::size_t kListed = 4;

void add(Finding& finding, const std::string& key, std::uint64_t value) {
  finding.details[key].push_back(static_cast<double>(value));
}

std::string index_text(const Shape& index, const FailureContext& context) {
  return context.style.index_text(context.locate ? context.locate(index) : index);
}

std::string within(std::uint64_t depth) { return "within " + counted(depth, "cell") + " of"; }

std::size_t long_axes(const Shape& shape) {
  return static_cast<std::size_t>(
      std::count_if(shape.begin(), shape.end(), [](auto length) { return length > 1; }));
}

void describe_edges(const Bands& bands, const FailureContext& context, Finding& finding) {
  Words faces;
  Words crops;
  std::uint64_t deepest = 0;
  std::size_t sides = 0;
  for (std::size_t axis = 0; axis < bands.depths.size(); ++axis) {
    const auto [high, low] = bands.depths[axis];
    add(finding, "low", low);
    add(finding, "high", high);
    crops.push_back(low == high ? fmt::to_string(low) : fmt::format("[{}, {}]", low, high));
    deepest = std::max({deepest, low, high});
    sides += (low > 0 ? 1U : 0U) + (high > 0 ? 1U : 0U);
    if (low + high == 0) continue;
    const std::string ends = low == 0 ? "the high end" : high == 0 ? "the low end" : "both ends";
    faces.push_back(context.shape.size() == 1 ? ends : ends + " of " + axis_text(axis, context));
  }
  const bool all_round = sides == 2 * long_axes(context.shape) && sides > 2;
  finding.text = within(deepest) + " " + (all_round ? "the edges, all round" : listed(faces));
  if (context.is_captured) {
    finding.next_step =
        context.run.halo == RunFacts::Outcome::NotChecked
            ? "set halo in the layouts of the kernel's inputs, to tell whether their ghost cells are "
              "wrong; if these cells are ghosts themselves, declare them in the layout"
            : "see what the kernel does differently in these cells";
  } else {
    finding.rule = fmt::format("crop = [{}]", fmt::join(crops, ", "));
    finding.next_step = "if these are ghost cells, a rule with " + finding.rule + " leaves them out";
  }
}

/// Whether two ranks meet anywhere on a plane, or only the tiles of one rank do.
bool ranks_meet_at(std::size_t axis, std::uint64_t plane, const FailureContext& context) {
  std::map<Shape, unsigned> below;
  const auto rank_of = [&](const Box& block) {
    return context.block_ranks.at(static_cast<std::size_t>(&block - context.blocks.data()));
  };
  for (const Box& block : context.blocks) {
    if (end_of(block, axis) != plane) continue;
    Shape next = block.start;
    next[axis] = plane;
    below[next] = rank_of(block);
  }
  return std::any_of(context.blocks.begin(), context.blocks.end(), [&](const Box& block) {
    if (block.start[axis] != plane) return false;
    const auto facing = below.find(block.start);
    return facing != below.end() ? facing->second != rank_of(block)
                                 : std::none_of(below.begin(), below.end(), [&](const auto& other) {
                                     return other.second == rank_of(block);
                                   });
  });
}

/// Those of the planes across an axis that have mismatches beside them.
Shape planes_hit(const SpatialPattern& pattern, std::size_t axis) {
  const Profile profile = pattern.cells.profile(axis);
  const Depths depths = pattern.bands.depths[axis];
  Shape planes = pattern.bands.planes[axis];
  std::erase_if(planes, [&](std::uint64_t plane) {
    for (std::uint64_t layer = plane - std::min(plane, depths.below); layer < plane + depths.above; ++layer) {
      if (profile.at(layer) > 0) return false;
    }
    return true;
  });
  return planes;
}

void describe_seams(const SpatialPattern& pattern, const FailureContext& context, Finding& finding) {
  const Bands& bands = pattern.bands;
  Words seams;
  bool between_ranks = false;
  bool between_tiles = false;
  std::uint64_t deepest = 0;
  for (const Stripes& stripes : bands.cells.stripes) {
    const Shape planes = planes_hit(pattern, stripes.axis);
    if (planes.empty()) continue;
    for (const std::uint64_t plane : planes)
      (ranks_meet_at(stripes.axis, plane, context) ? between_ranks : between_tiles) = true;
    const auto [below, above] = bands.depths[stripes.axis];
    deepest = std::max({deepest, below, above});
    add(finding, "axes", stripes.axis);
    add(finding, "below", below);
    add(finding, "above", above);
    Words starts;
    for (std::size_t i = 0; i < std::min(planes.size(), kListed); ++i)
      starts.push_back(fmt::to_string(planes[i] + context.style.base));
    seams.push_back(fmt::format("at {}{} of {}{}", fmt::join(starts, ", "),
                                planes.size() > kListed ? ", ..." : "", axis_text(stripes.axis, context),
                                below == 0   ? " (the high side only)"
                                : above == 0 ? " (the low side only)"
                                             : ""));
  }
  add(finding, "between_ranks", between_ranks ? 1 : 0);
  add(finding, "between_tiles", between_tiles ? 1 : 0);
  finding.text =
      fmt::format("{} the {} between {}, {}", within(deepest), bands.cells.needed > 1 ? "corners" : "seams",
                  !between_tiles  ? "ranks"
                  : between_ranks ? "ranks and tiles"
                                  : "the tiles of a rank",
                  listed(seams));
  finding.next_step =
      fmt::format("run with another number of {}, to see whether the errors move with the seams{}",
                  between_ranks ? "ranks" : "tiles",
                  context.run.halo == RunFacts::Outcome::NotChecked
                      ? "; or set halo in the layouts of the kernel's inputs"
                      : "");
}

/// How far a period's window reaches from the multiples of the period, if it touches them.
std::optional<std::uint64_t> reach_of(const Stripes& stripes) {
  const Interval window = stripes.spans[0];
  if (window.start == 0) return window.length;
  if (window.end() < stripes.period) return std::nullopt;
  return std::max(stripes.period - window.start, window.end() - stripes.period);
}

std::string window_text(const Stripes& stripes, const FailureContext& context) {
  const auto [window, period] = std::pair(stripes.spans[0], stripes.period);
  const auto cells = [](std::uint64_t count) { return count == 1 ? "cell" : counted(count, "cell"); };
  if (window.start == 0) return fmt::format("in the first {} of every {}", cells(window.length), period);
  if (window.end() == period) return fmt::format("in the last {} of every {}", cells(window.length), period);
  if (window.end() > period)
    return fmt::format("{} every multiple of {}", within(reach_of(stripes).value_or(0)), period);
  const std::uint64_t first = window.start + context.style.base;
  return window.length == 1
             ? fmt::format("in cell {} of every {}", first, period)
             : fmt::format("in cells {} to {} of every {}", first, first + window.length - 1, period);
}

void describe_grid(const SpatialPattern& pattern, const FailureContext& context, Finding& finding) {
  std::vector<Stripes> all = pattern.grid.stripes;
  if (all.empty()) {
    finding.text = "on one colour of a checkerboard";
    finding.next_step = "see which code treats the two colours apart";
    return add(finding, "period", 2);
  }
  for (const Stripes& stripes : all) {
    if (!pattern.is_flat) add(finding, "axes", stripes.axis);
    add(finding, "period", stripes.period);
    add(finding, "first", stripes.spans[0].start);
    add(finding, "width", stripes.spans[0].length);
  }
  if (context.style.reversed) std::reverse(all.begin(), all.end());
  Words windows;
  Words periods;
  Words axes;
  std::optional<std::uint64_t> reach = 0;
  for (const Stripes& stripes : all) {
    axes.push_back(axis_text(stripes.axis, context));
    windows.push_back(window_text(stripes, context) + (pattern.is_flat ? " in storage order"
                                                       : context.shape.size() == 1
                                                           ? ""
                                                           : " along " + axes.back()));
    periods.push_back(fmt::to_string(stripes.period));
    const std::optional<std::uint64_t> own = reach_of(stripes);
    reach = reach && own ? std::max(reach, own) : std::nullopt;
  }
  const std::size_t needed = pattern.grid.needed;
  if (all.size() > 1 && reach) {
    finding.text = fmt::format(
        "{} the {} of {} {} grid{}", within(*reach),
        needed == all.size()       ? "corners"
        : needed + 1 == all.size() ? "lines"
                                   : "faces",
        periods[0].starts_with('8') || periods[0] == "11" || periods[0] == "18" ? "an" : "a",
        fmt::join(periods, " x "), all.size() < context.shape.size() ? " on " + listed(axes) : "");
  } else {
    finding.text = fmt::format("{}", fmt::join(windows, needed == all.size() ? " and " : " or "));
  }
  finding.next_step = "see which code works in tiles, warps or vectors of that size";
}

void describe_region(const SpatialPattern& pattern, const FailureContext& context, Finding& finding) {
  const Box box = pattern.cells.bounding_box();
  Shape last = box.start;
  for (std::size_t axis = 0; axis < last.size(); ++axis) {
    add(finding, "start", box.start[axis]);
    add(finding, "extent", box.extent[axis]);
    last[axis] += box.extent[axis] - 1;
  }
  finding.text =
      fmt::format("in the box from {} to {}", index_text(box.start, context), index_text(last, context));
  const auto block = std::find(context.blocks.begin(), context.blocks.end(), box);
  if (block == context.blocks.end()) return;
  const unsigned rank = context.block_ranks.at(static_cast<std::size_t>(block - context.blocks.begin()));
  finding.text += fmt::format(", which is a block of rank {}", rank);
  add(finding, "rank", rank);
  finding.next_step = "run with another number of ranks, to see whether the errors stay with that block";
}

void describe_isolated(const SpatialPattern& pattern, const FailureContext& context, Finding& finding) {
  const std::vector<MismatchRun>& runs = pattern.cells.runs();
  Words cells;
  for (std::size_t i = 0; i < std::min(runs.size(), kListed); ++i)
    cells.push_back(index_text(coordinates_of(runs[i].index, context.shape), context));
  if (runs.size() > kListed) cells.push_back(with_commas(runs.size() - kListed) + " more");
  finding.text = fmt::format("with no failing neighbour, at {}", listed(cells));
  if (runs.size() > 1) finding.next_step = "run the candidate again, to see whether the same cells fail";
}

/// For an array's only mismatch, whose index the report has shown.
std::string lone_cell_text(const SpatialPattern& pattern, const FailureContext& context) {
  const Shape at = coordinates_of(pattern.cells.runs()[0].index, context.shape);
  for (std::size_t axis = 0; axis < at.size() && !context.is_keyed; ++axis) {
    if (context.shape[axis] < 8) continue;
    if (at[axis] == 0 || at[axis] + 1 == context.shape[axis])
      return fmt::format("one cell, at the {} end of {}", at[axis] == 0 ? "low" : "high",
                         axis_text(axis, context));
    for (const std::uint64_t plane : seams_across(axis, context.blocks)) {
      if (at[axis] == plane || at[axis] + 1 == plane)
        return "one cell, beside a seam across " + axis_text(axis, context);
    }
  }
  return "one cell";
}

}  // namespace

Finding describe_pattern(const SpatialPattern& pattern, const MismatchShare& share,
                         const FailureContext& context) {
  Finding finding{.kind = pattern.kind};
  switch (pattern.kind) {
    case FindingKind::Edges: describe_edges(pattern.bands, context, finding); break;
    case FindingKind::Seams: describe_seams(pattern, context, finding); break;
    case FindingKind::Grid: describe_grid(pattern, context, finding); break;
    case FindingKind::Region: describe_region(pattern, context, finding); break;
    default: describe_isolated(pattern, context, finding);
  }
  const bool is_lone =
      pattern.kind == FindingKind::Isolated && share.count == 1 && share.of != MismatchShare::Of::Some;
  finding.text = is_lone ? lone_cell_text(pattern, context) : count_text(share) + " " + finding.text;
  if (share.sign != 0 && share.of != MismatchShare::Of::Those)
    finding.text += fmt::format("; {}too {}", share.count > 1 ? "all " : "", share.sign > 0 ? "high" : "low");
  return finding;
}

}  // namespace assay::findings
