#include "align/by_coordinates.hpp"

#include <algorithm>
#include <cmath>

#include "core/derived_array.hpp"
#include "core/fail.hpp"

namespace assay {
namespace {

using Sides = std::array<Source*, 2>;

constexpr const char* kOverlapHint =
    "the sides cover different ranges; --overlap compares the part that both have";

struct Matches {
  /// The candidate's axis for each of the reference's.
  std::vector<std::size_t> order;
  /// Unset for an axis that goes by position.
  std::vector<std::optional<AxisMatch>> along;
};

/// Axes whose names the other side lacks are paired in the order that they come in.
std::vector<std::size_t> order_by_name(const std::array<std::vector<Axis>, 2>& axes) {
  std::vector<std::size_t> order(axes[0].size(), SIZE_MAX);
  for (const bool by_name : {true, false}) {
    for (std::size_t i = 0; i < order.size(); ++i) {
      for (std::size_t j = 0; j < order.size() && order[i] == SIZE_MAX; ++j) {
        if (std::ranges::count(order, j) == 0 && (!by_name || axes[0][i].name == axes[1][j].name))
          order[i] = j;
      }
    }
  }
  return order;
}

/// Empty unless both sides name as many axes.
Matches matches_of(const ArrayPair& pair, const Sides& sides, AxisMatcher& matcher, bool finds_repeats) {
  if (pair.axes[0].size() != pair.axes[1].size()) return {};
  Matches matches{order_by_name(pair.axes), {}};
  for (std::size_t i = 0; i < matches.order.size(); ++i) {
    const std::array axes{pair.axes[0][i], pair.axes[1][matches.order[i]]};
    std::optional<AxisMatch>& match = matches.along.emplace_back();
    if (!axes[0].values || !axes[1].values) continue;
    const bool are_whole = axes[0].values->info().count() == pair.arrays[0]->info().shape[i] &&
                           axes[1].values->info().count() == pair.arrays[1]->info().shape[matches.order[i]];
    match = are_whole
                ? matcher.match(axes, {sides[0]->file(), sides[1]->file()}, finds_repeats)
                : AxisMatch{.error = fmt::format("the coordinate {} is not written for all of its dimension",
                                                 axes[0].name)};
  }
  return matches;
}

/// Both sides as floats in the reference's terms. `sorts_pairs` is for the bounds of cells along an axis that
/// runs the other way, where each cell's two bounds may be swapped too.
void express_alike(std::array<ArrayPtr, 2>& arrays, const CoordinateScale& scale, bool sorts_pairs) {
  const std::array given = arrays;
  const std::array types{given[0]->info().type, given[1]->info().type};
  const bool fits_double = types[0].number.fits_double() && types[1].number.fits_double();
  ArrayInfo info = given[0]->info();
  info.type = number_type(fits_double ? kF64 : kF128);
  for (std::size_t side = 0; side < 2; ++side) {
    const auto express = [=, size = info.type.size](const Box& box, const auto& inputs, Buffer& buffer) {
      Box read = box;
      if (sorts_pairs) read = {{box.start[0], 0}, {box.extent[0], 2}};
      std::array<Decoder, 2> decoders;
      for (std::size_t i = 0; i <= side; ++i)
        decoders.at(i).decode(types.at(i), inputs[i]->read(read), types.at(i).size,
                              element_count(read.extent), /*keep_nan=*/true);
      const auto value_at = [&](std::size_t from, std::size_t i) {
        if (!sorts_pairs) return number_at(decoders.at(from), i);
        const std::size_t pair = i / box.extent.back() * 2;
        const bool is_swapped = number_at(decoders.at(from), pair) > number_at(decoders.at(from), pair + 1);
        return number_at(decoders.at(from),
                         pair + ((box.start.back() + i % box.extent.back()) ^ (is_swapped ? 1U : 0U)));
      };
      std::byte* dense = buffer.reserve(byte_count(box.extent, size));
      for (std::size_t i = 0, count = element_count(box.extent); i < count; ++i) {
        const Quad wide =
            side == 0 ? value_at(0, i) : scale.in_reference_terms(value_at(0, i), value_at(1, i));
        const auto narrow = static_cast<double>(wide);
        std::memcpy(dense + i * size, fits_double ? static_cast<const void*>(&narrow) : &wide, size);
      }
      return dense;
    };
    arrays.at(side) = in_place_of(given.at(side), derived(info, {given[0], given[1]}, express));
  }
}

/// For coordinates themselves, their bounds, and any other times.
void convert_values(ArrayPair& pair, const Sides& sides, const std::string& name, const Matches& matches) {
  const std::array infos{pair.arrays[0]->info(), pair.arrays[1]->info()};
  if (infos[0].type.kind != DataType::Kind::Number || infos[1].type.kind != DataType::Kind::Number ||
      infos[0].shapeless)
    return;
  CoordinateScale scale({infos[0].type.number, infos[1].type.number});
  bool locates_cells = false;
  bool sorts_pairs = false;
  if (!matches.along.empty() && matches.along[0]) {
    const Axis& axis = pair.axes[0][0];
    const bool is_bounds = !name.empty() && name == axis.bounds;
    const IndexMap& positions = matches.along[0]->positions[1];
    locates_cells = is_bounds || (name == axis.name && infos[0].shape.size() == 1);
    sorts_pairs = is_bounds && infos[0].shape.size() == 2 && infos[0].shape[1] == 2 && positions.size() > 1 &&
                  positions[1] < positions[0];
    if (locates_cells && matches.along[0]->scale.wraps()) scale = matches.along[0]->scale;
  }
  const std::array times{time_units_of(*sides[0], name), time_units_of(*sides[1], name)};
  pair.are_instants = times[0] && times[1] && times[0]->shares_calendar(*times[1]);
  if (pair.are_instants) scale.use_times({*times[0], *times[1]});
  const bool is_retyped = locates_cells && infos[0].type.number != infos[1].type.number;
  if (infos[0].shape == infos[1].shape && !infos[1].shapeless &&
      (scale.converts() || is_retyped || sorts_pairs))
    express_alike(pair.arrays, scale, sorts_pairs);
}

void note_trimming(ArrayPair& pair, const Sides& sides, const Axis& axis, const AxisMatch& match) {
  const auto& [reference, candidate] = match.beyond;
  if (reference.empty() && candidate.empty()) return;
  if (match.positions[0].size() == 0)
    fail("the sides have no {} in common, so --overlap leaves nothing to compare: {}", axis.name,
         match.unmatched);
  pair.warnings.push_back(fmt::format("{}: along {}, --overlap left out {}{}{}", sides[0]->file(), axis.name,
                                      reference, reference.empty() || candidate.empty() ? "" : ", and ",
                                      candidate));
}

}  // namespace

void align_by_coordinates(ArrayPair& pair, const Sides& sides, const std::string& name, Alignment alignment,
                          AxisMatcher& matcher) {
  const Matches matches = matches_of(pair, sides, matcher, /*finds_repeats=*/true);
  bool could_overlap = true;
  for (const std::optional<AxisMatch>& match : matches.along) {
    if (!match) continue;
    if (!match->error.empty()) throw Error(match->error);
    if (pair.unmatched.empty())
      pair.unmatched = alignment == Alignment::Overlap ? match->unmatched_inside : match->unmatched;
    could_overlap = could_overlap && match->unmatched_inside.empty() && match->positions[0].size() > 0;
  }
  if (!pair.unmatched.empty()) {
    if (could_overlap) pair.hint = kOverlapHint;
    return;
  }
  if (!matches.order.empty()) {
    pair.arrays[1] = transposed(pair.arrays[1], matches.order);
    const std::vector<Axis> stored = pair.axes[1];
    std::array<std::vector<IndexMap>, 2> maps;
    for (std::size_t i = 0; i < matches.order.size(); ++i) {
      const std::optional<AxisMatch>& match = matches.along[i];
      pair.axes[1][i] = stored[matches.order[i]];
      if (match) note_trimming(pair, sides, pair.axes[0][i], *match);
      for (std::size_t side = 0; side < 2; ++side)
        maps.at(side).push_back(match ? match->positions.at(side)
                                      : IndexMap::identity(pair.arrays.at(side)->info().shape[i]));
    }
    pair.arrays = {gathered(pair.arrays[0], maps[0]), gathered(pair.arrays[1], maps[1])};
  }
  convert_values(pair, sides, name, matches);
}

std::string alignment_hint(const ArrayPair& pair, const Sides& sides, AxisMatcher& matcher) {
  const Matches matches = matches_of(pair, sides, matcher, /*finds_repeats=*/false);
  std::string difference = std::ranges::is_sorted(matches.order) ? "" : "the dimensions are in another order";
  bool must_trim = false;
  for (std::size_t i = 0; i < matches.order.size(); ++i) {
    const std::optional<AxisMatch>& match = matches.along[i];
    const std::uint64_t length = pair.arrays[0]->info().shape[i];
    if (!match && length != pair.arrays[1]->info().shape[matches.order[i]]) return "";
    if (!match) continue;
    if (!match->error.empty() || !match->unmatched_inside.empty() ||
        (match->positions[0].size() == 0 && !match->unmatched.empty()))
      return "";
    must_trim = must_trim || !match->unmatched.empty();
    const Axis& axis = pair.axes[0][i];
    if (!difference.empty()) continue;
    if (!match->positions[1].is_identity(length)) {
      difference = fmt::format("{} has the same coordinates in another order", axis.name);
    } else if (match->scale.converts()) {
      difference = fmt::format("{} has the same coordinates, written in another way", axis.name);
    }
  }
  return must_trim ? kOverlapHint : difference.empty() ? "" : difference + "; --align lines the cells up";
}

}  // namespace assay
