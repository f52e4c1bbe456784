#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "core/text.hpp"
#include "findings/limit_advice.hpp"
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
  finding.next_step = "check the boundary conditions and the bounds of loops";
  if (context.is_captured) {
    finding.next_step += "; if these are ghost cells, declare them in the layout";
  } else {
    finding.rule = fmt::format("crop = [{}]", fmt::join(crops, ", "));
    finding.next_step += "; if these are ghost cells, a rule with " + finding.rule + " leaves them out";
  }
}

void describe_seams(const Bands& bands, const FailureContext& context, Finding& finding) {
  Words seams;
  std::uint64_t deepest = 0;
  for (const Stripes& stripes : bands.cells.stripes) {
    const Shape& planes = bands.planes[stripes.axis];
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
  const bool by_rank = context.block_ranks.front() != context.block_ranks.back();
  const bool crossing = bands.cells.needed > 1;
  finding.text = fmt::format("{} the {} between {}, {}", within(deepest), crossing ? "corners" : "seams",
                             by_rank ? "ranks" : "blocks", listed(seams));
  finding.next_step =
      crossing ? "check that the corners of halos are exchanged" : "check the exchange of halos";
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
    finding.next_step = "check the red and black sweeps";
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
  finding.next_step =
      "check the code that works in tiles, warps or vectors of that size: its halos, bounds and barriers";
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
  finding.next_step = "check the code that owns or writes that box";
  const auto block = std::find(context.blocks.begin(), context.blocks.end(), box);
  if (block == context.blocks.end()) return;
  const unsigned rank = context.block_ranks.at(static_cast<std::size_t>(block - context.blocks.begin()));
  finding.text += fmt::format(", which is a block of rank {}", rank);
  add(finding, "rank", rank);
}

void describe_isolated(const SpatialPattern& pattern, const FailureContext& context, Finding& finding) {
  const std::vector<MismatchRun>& runs = pattern.cells.runs();
  Words cells;
  for (std::size_t i = 0; i < std::min(runs.size(), kListed); ++i)
    cells.push_back(index_text(coordinates_of(runs[i].index, context.shape), context));
  if (runs.size() > kListed) cells.push_back(with_commas(runs.size() - kListed) + " more");
  finding.text = fmt::format("isolated, at {}", listed(cells));
  finding.next_step = "look for a race, an uninitialised value, or a branch that rounding can flip";
}

}  // namespace

Finding describe_pattern(const SpatialPattern& pattern, const MismatchShare& share,
                         const FailureContext& context) {
  Finding finding{.kind = pattern.kind};
  switch (pattern.kind) {
    case FindingKind::Edges: describe_edges(pattern.bands, context, finding); break;
    case FindingKind::Seams: describe_seams(pattern.bands, context, finding); break;
    case FindingKind::Grid: describe_grid(pattern, context, finding); break;
    case FindingKind::Region: describe_region(pattern, context, finding); break;
    default: describe_isolated(pattern, context, finding);
  }
  // The report has shown where its only mismatch is.
  if (pattern.kind == FindingKind::Isolated && share.count == 1 && share.of == MismatchShare::Of::All)
    finding.text = "isolated";
  finding.text = count_text(share) + " " + finding.text;
  if (share.sign != 0 && share.of != MismatchShare::Of::Those)
    finding.text += fmt::format("; {}too {}", share.count > 1 ? "all " : "", share.sign > 0 ? "high" : "low");
  if (finding.rule.empty()) offer_limit(finding, share, context);
  return finding;
}

}  // namespace assay::findings
