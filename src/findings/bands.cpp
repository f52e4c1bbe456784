#include "findings/bands.hpp"

#include <algorithm>
#include <cmath>

#include "findings/sample.hpp"

namespace assay::findings {
namespace {

constexpr std::uint64_t kMaxDepth = 32;

/// Whether the cells are spread along the other axes, as those of a spot that touches a plane are not. A band
/// that is deeper than a stencil must run along nearly all of its plane.
bool runs_along(const MismatchPositions& band, std::size_t axis, std::uint64_t depth) {
  const Box bounding_box = band.bounding_box();
  std::size_t long_axes = 0;
  std::size_t spanned = 0;
  for (std::size_t other = 0; other < bounding_box.extent.size(); ++other) {
    if (other == axis || band.shape()[other] < 8) continue;
    ++long_axes;
    spanned += ratio(bounding_box.extent[other], band.shape()[other]) >= (depth > kStencilDepth ? 0.9 : 0.4)
                   ? 1U
                   : 0U;
  }
  return spanned == long_axes;
}

/// How many layers from the planes stand out against the layers further in.
std::uint64_t depth_on_side(const MismatchPositions& positions, const Profile& profile, std::size_t axis,
                            const Shape& planes, bool above, std::uint64_t deepest) {
  const std::uint64_t length = positions.shape()[axis];
  std::vector<double> layers(2 * deepest + 1);
  double sides = 0;
  for (const std::uint64_t plane : planes) {
    sides += plane == (above ? length : 0) ? 0 : 1;
    // A coordinate outside the axis has no mismatches.
    for (std::uint64_t i = 0; i < layers.size(); ++i)
      layers[i] += static_cast<double>(profile.at(above ? plane + i : plane - 1 - i));
  }
  const double correlated_cells = positions.correlated_cells(axis);
  const double background =
      quantile({layers.begin() + static_cast<std::ptrdiff_t>(deepest), layers.end()}, 0.4);
  const auto stands_out = [&](double height) {
    return height > 1.5 * background + 3 * std::sqrt(background * correlated_cells);
  };
  // The outermost layer may be held fixed.
  const auto first = layers.begin() + (stands_out(layers[0]) || planes.front() > 0 ? 0 : 1);
  const auto last = std::find_if_not(first, layers.end(), stands_out);
  const auto depth = static_cast<std::uint64_t>(last - layers.begin());
  if (last == first || depth > deepest) return 0;

  const MismatchPositions band =
      positions.split({{stripes_of(axis, planes, above ? Depths{0, depth} : Depths{depth, 0}, length)}})
          .first;
  const double share = sides * ratio(depth, length);
  const auto cells = static_cast<double>(band.cells());
  const double by_chance =
      std::max(background * static_cast<double>(depth), share * static_cast<double>(positions.cells()) / 2);
  const bool is_solid =
      cells * positions.weight() >= share * static_cast<double>(element_count(positions.shape())) - 0.5;
  return (is_solid || negative_log_probability(cells / correlated_cells, by_chance / correlated_cells) > 9) &&
                 runs_along(band, axis, depth)
             ? depth
             : 0;
}

std::optional<Bands> find_bands(const MismatchPositions& positions, std::vector<Shape> planes,
                                const Shape& deepest) {
  const Shape& shape = positions.shape();
  Bands bands{std::move(planes), std::vector<Depths>(shape.size()), {}};
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    const Shape& own = bands.planes[axis];
    if (own.empty() || deepest[axis] == 0) continue;
    const Profile profile = positions.profile(axis);
    const Depths depths{depth_on_side(positions, profile, axis, own, false, deepest[axis]),
                        depth_on_side(positions, profile, axis, own, true, deepest[axis])};
    bands.depths[axis] = depths;
    if (depths.below + depths.above > 0)
      bands.cells.stripes.push_back(stripes_of(axis, own, depths, shape[axis]));
  }
  if (bands.cells.stripes.empty()) return std::nullopt;
  const std::uint64_t inside = positions.count_in(bands.cells);
  const double share = ratio(inside, positions.cells());
  const double covered = share_covered(bands.cells, shape);
  // Few cells show a pattern only if they are most of the mismatches.
  if (inside < 2 || share < (inside < 8 ? 0.5 : 0.02) || share / covered < 4 * (1 - share) / (1 - covered))
    return std::nullopt;
  return bands;
}

/// A halo's corners are exchanged apart from its sides, and are easily forgotten.
std::optional<Bands> find_crossings(const MismatchPositions& positions, const std::vector<Shape>& planes,
                                    const Shape& deepest) {
  for (std::uint64_t depth = 1; depth <= kStencilDepth; ++depth) {
    Bands bands{planes, std::vector<Depths>(planes.size()), {.needed = 2}};
    for (std::size_t axis = 0; axis < planes.size(); ++axis) {
      if (planes[axis].empty() || depth > deepest[axis]) continue;
      bands.depths[axis] = {depth, depth};
      bands.cells.stripes.push_back(stripes_of(axis, planes[axis], {depth, depth}, positions.shape()[axis]));
    }
    if (bands.cells.stripes.size() < 2) break;
    if (positions.cells() >= 2 && positions.count_in(bands.cells) == positions.cells()) return bands;
  }
  return std::nullopt;
}

}  // namespace

Stripes stripes_of(std::size_t axis, const Shape& planes, Depths depths, std::uint64_t length) {
  Stripes stripes{axis, {}};
  for (const std::uint64_t plane : planes) {
    const std::uint64_t start = std::max(plane - std::min(plane, depths.below),
                                         stripes.spans.empty() ? 0 : stripes.spans.back().end());
    const std::uint64_t end = std::min(plane + depths.above, length);
    if (end > start) stripes.spans.push_back({start, end - start});
  }
  return stripes;
}

double share_covered(const CellSet& pattern, const Shape& shape) {
  double outside = 1;
  for (const Stripes& stripes : pattern.stripes) {
    std::uint64_t covered = 0;
    for (const Interval span : stripes.spans) covered += span.length;
    outside *= 1 - ratio(covered, shape[stripes.axis]);
  }
  return 1 - outside;
}

Shape seams_across(std::size_t axis, const std::vector<Box>& blocks) {
  Shape planes;
  for (const Box& block : blocks) {
    if (block.start[axis] > 0) planes.push_back(block.start[axis]);
  }
  std::sort(planes.begin(), planes.end());
  planes.erase(std::unique(planes.begin(), planes.end()), planes.end());
  return planes;
}

std::optional<Bands> find_edges(const MismatchPositions& positions) {
  std::vector<Shape> planes;
  Shape deepest;
  for (const std::uint64_t length : positions.shape()) {
    planes.push_back({0, length});
    deepest.push_back(
        length < 8 ? 0 : std::min(length / 4, std::clamp<std::uint64_t>(length / 16, 8, kMaxDepth)));
  }
  return find_bands(positions, std::move(planes), deepest);
}

std::optional<Bands> find_seams(const MismatchPositions& positions, const std::vector<Box>& blocks) {
  const Shape& shape = positions.shape();
  std::vector<Shape> planes(shape.size());
  Shape deepest(shape.size());
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    planes[axis] = seams_across(axis, blocks);
    deepest[axis] = std::min(shape[axis] / (planes[axis].size() + 1) / 3, kMaxDepth);
  }
  std::optional<Bands> crossings = find_crossings(positions, planes, deepest);
  return crossings ? std::move(crossings) : find_bands(positions, std::move(planes), deepest);
}

}  // namespace assay::findings
