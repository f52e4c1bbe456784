#include "engine/ghost_errors.hpp"

#include <algorithm>

#include <fmt/ranges.h>

#include <set>

#include "core/text.hpp"

namespace assay {
namespace {

/// The failed layers on one side of the blocks.
struct FailedSide {
  std::set<unsigned> ranks;
  std::set<std::uint64_t> depths;
};
using FailedSides = std::map<std::vector<std::int8_t>, FailedSide>;

void keep_larger(SumOfSquares& kept, const SumOfSquares& other) {
  if (!other.is_zero() && other.norm_over(kept) > 1) kept = other;
}

/// Such as "rank 2", "ranks 0 and 1" or "ranks 0, 1, 2 and 5 more".
template <class Number>
std::string numbered(std::string_view noun, const std::set<Number>& numbers) {
  constexpr std::size_t kMostShown = 4;
  if (numbers.size() == 1) return fmt::format("{} {}", noun, *numbers.begin());
  const std::size_t listed = std::min(numbers.size(), kMostShown) - 1;
  const auto end = std::next(numbers.begin(), static_cast<std::ptrdiff_t>(listed));
  return fmt::format(
      "{}s {} and {}", noun, fmt::join(numbers.begin(), end, ", "),
      numbers.size() > kMostShown ? fmt::format("{} more", numbers.size() - listed) : std::to_string(*end));
}

/// Such as "the low face of axis 1", with axes numbered as the caller does.
std::string side_text(std::vector<std::int8_t> side, const Origin& origin) {
  if (origin.axes_reversed) std::reverse(side.begin(), side.end());
  std::vector<std::string> ends;
  for (std::size_t axis = 0; axis < side.size(); ++axis) {
    if (side[axis] == 0) continue;
    ends.push_back(
        fmt::format("the {} face of axis {}", side[axis] < 0 ? "low" : "high", axis + origin.index_base));
  }
  if (ends.size() == 1) return ends[0];
  return fmt::format("the {} of {}", ends.size() == side.size() ? "corner" : "edge",
                     fmt::join(ends, " and "));
}

Finding finding_for(Piece::Kind kind, const FailedSides& sides, const Origin& origin, std::uint64_t count) {
  constexpr std::size_t kMostSides = 4;
  const bool is_halo = kind == Piece::Kind::Halo;
  Finding finding{.kind = is_halo ? FindingKind::Seams : FindingKind::Edges,
                  .count = count,
                  .next_step = is_halo ? "check the exchange that should fill these ghosts before this check"
                                       : "check the boundary condition that should set these ghosts",
                  .cause = is_halo ? Cause::Halo : Cause::Boundary};
  const auto axes_crossed = [](const auto& side) { return std::ranges::count_if(side, std::identity()); };
  std::vector<const FailedSides::value_type*> faces_first;
  for (const auto& side : sides) faces_first.push_back(&side);
  std::ranges::stable_sort(faces_first, {}, [&](const auto* side) { return axes_crossed(side->first); });

  std::vector<std::string> places;
  FailedSide all;
  for (const auto* entry : faces_first) {
    const auto& [side, failed] = *entry;
    if (places.size() < kMostSides) {
      places.push_back(fmt::format("{} ({}, {})", side_text(side, origin), numbered("rank", failed.ranks),
                                   numbered("layer", failed.depths)));
    }
    all.ranks.insert(failed.ranks.begin(), failed.ranks.end());
    all.depths.insert(failed.depths.begin(), failed.depths.end());
    if (axes_crossed(side) > 1) continue;
    const auto crossed = std::ranges::find_if(side, std::identity());
    finding.details["axis"].push_back(static_cast<double>(crossed - side.begin()));
    finding.details["side"].push_back(*crossed);
  }
  if (sides.size() > kMostSides) places.push_back(counted(sides.size() - kMostSides, "more place"));
  finding.details["rank"].assign(all.ranks.begin(), all.ranks.end());
  finding.details["depth"].assign(all.depths.begin(), all.depths.end());
  finding.text =
      fmt::format("the owned cells pass, but ghosts differ from {} on {}",
                  is_halo ? "their owners' values" : "the recorded boundary values", fmt::join(places, "; "));
  return finding;
}

}  // namespace

void GhostErrors::add(const Summaries& piece, unsigned rank, const GhostLayer& layer) {
  values.merge(piece);
  for (const FieldSummary& field : piece.fields) {
    if (field.summary.mismatches == 0 && field.summary.error_squares.is_zero()) continue;
    Layer& own = layers[{rank, layer}];
    own.mismatches += field.summary.mismatches;
    keep_larger(own.error_squares, field.summary.error_squares);
  }
}

void GhostErrors::merge(const GhostErrors& other) {
  values.merge(other.values);
  for (const auto& [key, layer] : other.layers) {
    layers[key].mismatches += layer.mismatches;
    keep_larger(layers[key].error_squares, layer.error_squares);
  }
}

void judge_ghosts(Piece::Kind kind, const GhostErrors& ghosts, const Summaries& owned, const Terms& terms,
                  bool proves_cause, ArrayReport& entry) {
  if (ghosts.layers.empty()) return;
  // A true copy of some cells has no larger an error than the array, so it passes a norm if the array does.
  Summaries against_array = ghosts.values;
  Summary& summary = against_array.fields[0].summary;
  if (!owned.fields.empty() && !owned.fields[0].summary.reference_squares.is_zero())
    summary.reference_squares = owned.fields[0].summary.reference_squares;
  summary.error_squares = {};
  for (const auto& [key, layer] : ghosts.layers) keep_larger(summary.error_squares, layer.error_squares);

  const char* name = kind == Piece::Kind::Halo ? kHaloMember : kBoundaryMember;
  if (!add_failed_member(name, Reason::Halo, terms.under_limits(against_array, owned.scales()),
                         ghosts.values.worst_rank, entry) ||
      !proves_cause)
    return;
  const ArrayReport& member = entry.members.back();
  FailedSides sides;
  for (const auto& [key, layer] : ghosts.layers) {
    const bool fails_norm = member.limits.rel_l2 &&
                            layer.error_squares.norm_over(summary.reference_squares) > *member.limits.rel_l2;
    if (layer.mismatches == 0 && !fails_norm) continue;
    sides[key.second.side].ranks.insert(key.first);
    sides[key.second.side].depths.insert(key.second.depth);
  }
  if (!sides.empty())
    entry.findings.push_back(finding_for(kind, sides, entry.origin.value_or(Origin()), member.mismatches));
}

}  // namespace assay
