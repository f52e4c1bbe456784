#include "findings/confinement.hpp"

#include <algorithm>

namespace assay::findings {
namespace {

constexpr std::uint64_t kMargin = 2;

/// One wall, or all the seams across one axis.
struct Planes {
  std::size_t axis;
  bool are_seams;
  Shape planes;
  Depths reach;
  Depths depths = reach;

  [[nodiscard]] CellSet cells(const Shape& shape) const {
    return {{stripes_of(axis, planes, depths, shape[axis])}};
  }
};

std::vector<Planes> all_planes(const Shape& shape, const std::vector<Box>& blocks) {
  std::vector<Planes> all;
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    const Shape seams = seams_across(axis, blocks);
    if (shape[axis] < 8) continue;
    const std::uint64_t reach =
        std::clamp<std::uint64_t>(shape[axis] / (seams.size() + 1) / 4, 1, kStencilDepth);
    all.push_back({axis, false, {0}, {0, reach}});
    all.push_back({axis, false, {shape[axis]}, {reach, 0}});
    if (!seams.empty() && 4 * seams.size() < shape[axis]) all.push_back({axis, true, seams, {reach, reach}});
  }
  return all;
}

/// Takes the planes that hold the most mismatches, until none is left. Empty if some lie near no plane.
std::vector<Planes> cover(MismatchPositions rest, std::vector<Planes> unused) {
  std::vector<Planes> chosen;
  while (rest.cells() > 0) {
    std::vector<std::uint64_t> counts;
    counts.reserve(unused.size());
    for (const Planes& planes : unused) counts.push_back(rest.count_in(planes.cells(rest.shape())));
    const auto best = std::max_element(counts.begin(), counts.end());
    // Each of the others holds no more than the best, so most failures end here at once.
    if (best == counts.end() || *best * counts.size() < rest.cells()) return {};
    const auto taken = unused.begin() + (best - counts.begin());
    rest = rest.split(taken->cells(rest.shape())).second;
    chosen.push_back(std::move(*taken));
    unused.erase(taken);
  }
  return chosen;
}

/// Makes each band as thin as it can be, given what the others hold. Bands cross, so some can go entirely.
void thin(std::vector<Planes>& bands, const MismatchPositions& positions) {
  const Shape& shape = positions.shape();
  for (Planes& band : bands) {
    MismatchPositions own = positions;
    for (const Planes& other : bands) {
      if (&other != &band) own = own.split(other.cells(shape)).second;
    }
    for (std::uint64_t* depth : {&band.depths.below, &band.depths.above}) {
      while (*depth > 0) {
        --*depth;
        if (own.count_in(band.cells(shape)) == own.cells()) continue;
        ++*depth;
        break;
      }
    }
  }
  std::erase_if(bands, [](const Planes& band) { return band.depths.below + band.depths.above == 0; });
}

void join(const std::vector<Planes>& chosen, bool are_seams, const Shape& shape, Bands& bands,
          CellSet& near) {
  bands = {std::vector<Shape>(shape.size()), std::vector<Depths>(shape.size()), {}};
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    Shape& planes = bands.planes[axis];
    Depths& depths = bands.depths[axis];
    for (const Planes& band : chosen) {
      if (band.axis != axis || band.are_seams != are_seams) continue;
      planes.insert(planes.end(), band.planes.begin(), band.planes.end());
      depths = {std::max(depths.below, band.depths.below), std::max(depths.above, band.depths.above)};
    }
    if (planes.empty()) continue;
    std::sort(planes.begin(), planes.end());
    bands.cells.stripes.push_back(stripes_of(axis, planes, depths, shape[axis]));
    const std::uint64_t reach = std::max(depths.below, depths.above) + kMargin;
    near.stripes.push_back(stripes_of(axis, planes, {reach, reach}, shape[axis]));
  }
}

/// `cuts` are the ends of the blocks along the profile's axis, with 0 and its length.
std::optional<std::uint64_t> depth_from_ends(const Profile& profile, const Shape& cuts, bool are_last) {
  std::uint64_t depth = 0;
  Shape blocks_hit;
  for (const Profile::Level& level : profile.levels()) {
    const auto end = std::upper_bound(cuts.begin(), cuts.end(), level.span.start);
    const std::uint64_t start = *(end - 1);
    const std::uint64_t reach = are_last ? *end - level.span.start : level.span.end() - start;
    if (level.span.end() > *end || 2 * reach > *end - start || profile.at(are_last ? *end - 1 : start) == 0)
      return std::nullopt;
    depth = std::max(depth, reach);
    if (blocks_hit.empty() || blocks_hit.back() != start) blocks_hit.push_back(start);
  }
  return blocks_hit.size() >= 2 ? std::optional(depth) : std::nullopt;
}

}  // namespace

std::uint64_t Confinement::depth() const {
  std::uint64_t deepest = 0;
  for (const Bands* bands : {&walls, &seams}) {
    for (const Depths depths : bands->depths) deepest = std::max({deepest, depths.below, depths.above});
  }
  return deepest;
}

double Confinement::share_of(const Shape& shape) const {
  return share_covered(walls.cells, shape) + share_covered(seams.cells, shape);
}

std::optional<Confinement> find_confinement(const MismatchPositions& positions,
                                            const std::vector<Box>& blocks) {
  std::vector<Planes> bands = cover(positions, all_planes(positions.shape(), blocks));
  if (bands.empty()) return std::nullopt;
  thin(bands, positions);
  Confinement confinement;
  join(bands, false, positions.shape(), confinement.walls, confinement.near_walls);
  join(bands, true, positions.shape(), confinement.seams, confinement.near_seams);
  return confinement;
}

std::optional<BlockEnds> find_block_ends(const MismatchPositions& positions, const std::vector<Box>& blocks) {
  for (std::size_t axis = 0; axis < positions.shape().size(); ++axis) {
    Shape cuts = seams_across(axis, blocks);
    if (cuts.empty()) continue;
    cuts.insert(cuts.begin(), 0);
    cuts.push_back(positions.shape()[axis]);
    const Profile profile = positions.profile(axis);
    for (const bool are_last : {true, false}) {
      if (const std::optional<std::uint64_t> depth = depth_from_ends(profile, cuts, are_last))
        return BlockEnds{axis, are_last, *depth};
    }
  }
  return std::nullopt;
}

}  // namespace assay::findings
