#include <fmt/format.h>

#include <cmath>
#include <limits>
#include <map>
#include <tuple>

#include "core/text.hpp"
#include "findings/cause_tests.hpp"
#include "findings/cell_reader.hpp"
#include "findings/phrases.hpp"

namespace assay::findings {
namespace {

/// A place proves a cause only if a bug in the kernel itself would keep to it with less than this
/// probability.
constexpr double kByChance = 0.005;

bool holds_cell(const CellSet& cells, std::uint64_t index, const Shape& shape) {
  const Shape at = coordinates_of(index, shape);
  return std::any_of(cells.stripes.begin(), cells.stripes.end(),
                     [&](const Stripes& stripes) { return stripes.flags(at[stripes.axis], 1) != 0; });
}

/// How many independent mismatches lie in the bands, outside `shared`. The layers of one band follow from
/// each other, so each plane counts the different errors in its fullest layer.
std::size_t independent_mismatches(const Observations& seen, const Bands& bands, const CellSet& shared) {
  const Shape& shape = seen.context().shape;
  std::map<std::tuple<std::size_t, std::uint64_t, std::uint64_t>, std::vector<double>> layers;
  for (const ObservedCell& cell : seen.cells()) {
    if (holds_cell(shared, cell.index, shape)) continue;
    const Shape at = coordinates_of(cell.index, shape);
    for (const Stripes& stripes : bands.cells.stripes) {
      const std::uint64_t layer = at[stripes.axis];
      if (stripes.flags(layer, 1) == 0) continue;
      const Shape& planes = bands.planes[stripes.axis];
      const std::uint64_t plane = *std::lower_bound(
          planes.begin(), planes.end(), layer + 1 - std::min(layer + 1, bands.depths[stripes.axis].above));
      const double error =
          std::isfinite(cell.error()) ? (cell.candidate - cell.reference).real() : cell.reference.real();
      layers[{stripes.axis, plane, layer}].push_back(std::isfinite(error) ? error : 0);
      break;
    }
  }
  std::map<std::pair<std::size_t, std::uint64_t>, std::vector<double>> fullest;
  for (auto& [key, errors] : layers) {
    std::vector<double>& most = fullest[{std::get<0>(key), std::get<1>(key)}];
    if (count_distinct(errors) > count_distinct(most)) most = std::move(errors);
  }
  std::vector<double> all;
  for (const auto& [plane, errors] : fullest) all.insert(all.end(), errors.begin(), errors.end());
  return count_distinct(std::move(all));
}

/// A band must start at its plane and run along it. A spot that only lies near one does neither.
bool hugs_its_planes(const MismatchPositions& positions, const Bands& bands) {
  const Shape& shape = positions.shape();
  return std::all_of(bands.cells.stripes.begin(), bands.cells.stripes.end(), [&](const Stripes& stripes) {
    const std::size_t axis = stripes.axis;
    const MismatchPositions band = positions.split({{stripes}}).first;
    const std::uint64_t depth = std::max(bands.depths[axis].below, bands.depths[axis].above);
    // The outermost layer may be held fixed.
    const std::uint64_t first_layers = depth > 1 && bands.planes[axis].front() % shape[axis] == 0 ? 2 : 1;
    if (band.count_in({{stripes_of(axis, bands.planes[axis], {first_layers, first_layers}, shape[axis])}}) ==
        0)
      return false;
    const Box box = band.bounding_box();
    bool has_long_axis = false;
    for (std::size_t other = 0; other < shape.size(); ++other) {
      if (other == axis || shape[other] < 8) continue;
      if (box.extent[other] >= 2 * depth) return true;
      has_long_axis = true;
    }
    return !has_long_axis;
  });
}

/// The cells that the kernel worked on about as much as on the mismatches.
struct ActiveCells {
  double all = 0;
  double in_bands = 0;
  /// Well away from the bands, so they all pass; and those of them that changed no less than the mismatches.
  double far = 0;
  double far_and_strong = 0;
};

/// A fault may need large values to show, as a wrong cap does, or tiny ones, as a wrong floor does. So the
/// cells must have changed neither much less than the mismatches nor vastly more.
ActiveCells find_active_cells(const Observations& seen, const Confinement& place) {
  const Shape& shape = seen.context().shape;
  const auto size = [&](const ObservedCell& cell) {
    return seen.has_previous() ? cell.change() : std::isfinite(cell.error()) ? cell.error() : 0;
  };
  const double usual = seen.quantile_of(size, 0.5);
  const double most = seen.has_previous() && usual > 0 ? 1e6 * seen.quantile_of(size, 0.9)
                                                       : std::numeric_limits<double>::infinity();
  const auto count = [&](double least, auto test) {
    return seen.cells_where([&](const ControlCell& cell) {
      return cell.change > std::max(least, kRoundingUlps * seen.context().epsilon * cell.magnitude) &&
             cell.change < most && test(cell.index);
    });
  };
  const auto is_in_bands = [&](std::uint64_t index) {
    return holds_cell(place.walls.cells, index, shape) || holds_cell(place.seams.cells, index, shape);
  };
  const auto is_far = [&](std::uint64_t index) {
    return !holds_cell(place.near_walls, index, shape) && !holds_cell(place.near_seams, index, shape);
  };
  return {count(usual / 4, [](std::uint64_t /*index*/) { return true; }), count(usual / 4, is_in_bands),
          count(usual / 4, is_far), count(seen.quantile_of(size, 0.25), is_far)};
}

/// A loop that skips the first or last row of each block also fails on one side of the seams.
bool may_be_loop_bounds(const Observations& seen, const Confinement& place) {
  return std::all_of(place.seams.cells.stripes.begin(), place.seams.cells.stripes.end(),
                     [&](const Stripes& stripes) {
                       const Depths seam = place.seams.depths[stripes.axis];
                       const Depths wall = place.walls.depths[stripes.axis];
                       if (seam.below > 0 && seam.above > 0) return false;
                       return !seen.has_previous() || (seam.below > 0 ? wall.below : wall.above) > 0;
                     });
}

/// Whether the reference rises or falls through most of the mismatches along some axis. The cells that take a
/// rare branch tend to be peaks or troughs instead.
bool lie_on_slopes(const Observations& seen) {
  const FailureContext& context = seen.context();
  const Shape& shape = context.shape;
  std::vector<std::uint64_t> neighbours;
  for (const ObservedCell& cell : seen.cells()) {
    std::uint64_t stride = 1;
    for (std::size_t axis = shape.size(); axis-- > 0; stride *= shape[axis]) {
      const std::uint64_t at = cell.index / stride % shape[axis];
      const std::uint64_t step = at > 0 && at + 1 < shape[axis] ? stride : 0;
      neighbours.insert(neighbours.end(), {cell.index - step, cell.index + step});
    }
  }
  const std::vector<Number> values = read_cells(*context.reference, neighbours);
  std::size_t next = 0;
  std::size_t on_slopes = 0;
  for (const ObservedCell& cell : seen.cells()) {
    bool is_on_slope = false;
    for (std::size_t axis = 0; axis < shape.size(); ++axis, next += 2) {
      const auto [low, high] = std::minmax({values[next].real(), values[next + 1].real()});
      is_on_slope = is_on_slope || (low < cell.reference.real() && cell.reference.real() < high);
    }
    on_slopes += is_on_slope ? 1U : 0U;
  }
  return ratio(on_slopes, seen.cells().size()) >= 0.75;
}

}  // namespace

bool only_the_bands_changed(const Observations& seen) {
  if (!seen.has_previous() || !seen.confinement()) return false;
  const ActiveCells active = find_active_cells(seen, *seen.confinement());
  return active.all > 0 && active.far < active.all / 4;
}

std::string block_ends_text(const Observations& seen) {
  const std::optional<BlockEnds> ends = find_block_ends(seen.positions(), seen.context().blocks);
  if (!ends) return "";
  return fmt::format("the {} {} of the blocks along {}", ends->are_last ? "last" : "first",
                     ends->depth == 1 ? "cell" : counted(ends->depth, "cell"),
                     axis_text(ends->axis, seen.context()));
}

// A front often lies along a seam or a wall, and then every bug shows only there. So the place is judged
// against the cells that the kernel changed: a fair share of those must lie far away, and pass.
std::optional<Proof> prove_halo_or_boundary(const Observations& seen) {
  const FailureContext& context = seen.context();
  if (!seen.confinement() || seen.count() < 2 || !seen.stands_clear_of_limit()) return std::nullopt;
  const Confinement& place = *seen.confinement();
  const bool is_halo = place.has_seams();
  if (is_halo ? may_be_loop_bounds(seen, place) : !seen.has_previous()) return std::nullopt;
  if (is_halo && context.run.role == CheckRole::Output && context.run.halo == RunFacts::Outcome::Passed)
    return std::nullopt;
  // Several layers of zeros are more likely a loop that ends early, or a floor under small values.
  if (place.depth() > kThinBand &&
      seen.share_where([](const ObservedCell& cell) { return cell.candidate == 0.0; }) > 0.5)
    return std::nullopt;
  const Bands& bands = is_halo ? place.seams : place.walls;
  if (!hugs_its_planes(seen.positions(), bands)) return std::nullopt;

  // Where a seam meets a wall, a cell speaks for neither.
  CellSet shared = place.near_walls;
  if (!is_halo) {
    shared = {};
    for (std::size_t axis = 0; axis < context.shape.size(); ++axis)
      shared.stripes.push_back(
          stripes_of(axis, seams_across(axis, context.blocks), {2, 2}, context.shape[axis]));
  }
  const auto independent = static_cast<double>(independent_mismatches(seen, bands, shared));
  const ActiveCells active = find_active_cells(seen, place);
  const double in_bands = std::max(active.in_bands, static_cast<double>(seen.count()));
  const double share = in_bands / (active.all - active.in_bands + in_bands);
  if (active.far < std::max(active.all / 4, 8.0) || active.far_and_strong == 0 ||
      std::pow(share, independent) > kByChance)
    return std::nullopt;

  const MismatchPositions inside = seen.positions().split(bands.cells).first;
  const MismatchShare part{
      .count = static_cast<std::uint64_t>(static_cast<double>(inside.cells()) * inside.weight()),
      .is_estimate = inside.is_sample()};
  Proof proof{
      is_halo ? Cause::Halo : Cause::Boundary,
      describe_pattern({is_halo ? FindingKind::Seams : FindingKind::Edges, inside, bands}, part, context),
      fmt::format("about {:.0f}% of the cells that {} as much lie elsewhere, and they pass",
                  std::min(100 * (1 - share), 99.0), seen.has_previous() ? "changed" : "vary")};
  proof.finding.count = part.count;
  proof.finding.estimated = part.is_estimate;
  proof.finding.next_step =
      is_halo ? "check that the halos of this kernel's inputs are exchanged, to their full depth"
              : "check the boundary condition there, for this array and for the kernel's inputs";
  return proof;
}

// A formula fails wherever its inputs call for it: in neighbouring cells, or alike in cells that mirror each
// other. A race picks unrelated cells among many that the kernel worked on.
std::optional<Proof> prove_race(const Observations& seen) {
  const FailureContext& context = seen.context();
  const bool has_neighbourhoods = std::count_if(context.shape.begin(), context.shape.end(),
                                                [](std::uint64_t length) { return length >= 8; }) > 1;
  if (!seen.has_previous() || !context.reference || seen.count() < (has_neighbourhoods ? 4 : 8) ||
      seen.confinement() || !seen.are_scattered() || !seen.stands_clear_of_limit())
    return std::nullopt;
  std::vector<double> errors;
  for (const ObservedCell& cell : seen.cells()) errors.push_back(cell.error());
  const auto is_clear = [&](const ObservedCell& cell) {
    return std::isfinite(cell.error()) && cell.error() > 100 * seen.noise_in(cell);
  };
  const auto lost_a_part = [](const ObservedCell& cell) {
    return size_of(cell.candidate - cell.previous) < cell.change() && cell.error() <= cell.change();
  };
  const bool are_unrelated =
      has_neighbourhoods
          ? 4 * count_distinct(std::move(errors)) >= 3 * seen.cells().size() && lie_on_slopes(seen)
          : seen.share_where(lost_a_part) == 1;
  const double changed = seen.cells_where([](const ControlCell& cell) { return cell.change > 0; });
  if (!are_unrelated || seen.share_where(is_clear) < 0.5 || static_cast<double>(seen.count()) > changed / 10)
    return std::nullopt;
  return Proof{
      Cause::Race,
      {.kind = FindingKind::Isolated,
       .text = with_commas(seen.count()) + " scattered",
       .count = seen.count(),
       .next_step = "look for an update without an atomic or a barrier; if a second run fails in the same "
                    "cells, look for a rare branch instead"},
      has_neighbourhoods ? "their errors are unrelated, and the cells around them changed too and pass"
                         : "each lacks a part of its change since the previous check"};
}

}  // namespace assay::findings
