#include "findings/patterns.hpp"

#include <algorithm>
#include <cmath>

#include "findings/confinement.hpp"
#include "findings/periods.hpp"

namespace assay::findings {
namespace {

constexpr std::size_t kMaxRegions = 4;

double cells_in(const Box& box) { return static_cast<double>(element_count(box.extent)); }

double density(const MismatchPositions& cells, const Box& box) {
  return static_cast<double>(cells.cells()) * cells.weight() / cells_in(box);
}

/// Narrows down, axis by axis, to the heaviest peak that is above `share` of the typical height.
Box heaviest_box(MismatchPositions positions, double share, std::uint64_t bridged) {
  const std::size_t axes = positions.shape().size();
  for (std::size_t round = 0, unchanged = 0; round < 3 * axes && unchanged < axes; ++round) {
    const std::size_t axis = round % axes;
    const Profile profile = positions.profile(axis);
    // Sampling leaves gaps in what is solid.
    const double mean_gap =
        positions.weight() * 64 /
        std::max(ratio(element_count(positions.shape()), positions.shape()[axis]) / 16, 1.0);
    const auto gap = static_cast<std::uint64_t>(positions.is_sample() ? std::max(16 * mean_gap, 4.0) : 1);
    const std::vector<Profile::Peak> peaks = profile.peaks(share * profile.typical(), std::max(bridged, gap));
    const auto peak =
        std::max_element(peaks.begin(), peaks.end(), [](auto& a, auto& b) { return a.cells < b.cells; });
    unchanged = peak->cells == positions.cells() ? unchanged + 1 : 0;
    if (unchanged == 0) positions = positions.split({{{axis, {peak->span}}}}).first;
  }
  return positions.bounding_box();
}

/// Whether a box holds far more of the mismatches than chance would put in any box of its size.
bool stands_out(const MismatchPositions& all, const Box& box, std::uint64_t inside) {
  const auto cells = static_cast<double>(element_count(all.shape()));
  const double share = cells_in(box) / cells;
  if (inside < 2 || share > 0.9 || ratio(inside, all.cells()) < 0.05) return false;
  const double around = static_cast<double>(all.cells() - inside + 1) / (1 - share);
  return negative_log_probability(static_cast<double>(inside), 3 * around * share) > std::log(cells) + 4 ||
         (inside == all.cells() && static_cast<double>(inside) * all.weight() > 0.5 * cells_in(box));
}

std::optional<Box> find_region(const MismatchPositions& positions, std::uint64_t bridged) {
  for (const double share : {0.0, 0.25}) {
    Box box = heaviest_box(positions, share, bridged);
    const MismatchPositions inside = positions.split(CellSet::of(box)).first;
    if (density(inside, box) >= 0.4 && stands_out(positions, box, inside.cells())) return box;
  }
  return std::nullopt;
}

/// Whether it could be a face, a seam or a line of a grid.
bool is_slab(const Box& box, const Shape& shape) {
  std::size_t thin_axes = 0;
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    if (shape[axis] < 8 || 5 * box.extent[axis] >= 2 * shape[axis]) continue;
    thin_axes += 4 * box.extent[axis] <= shape[axis] ? 1U : 2U;
  }
  return thin_axes == 1;
}

/// A period in storage order, which no axis has by itself.
std::optional<CellSet> find_flat_grid(const MismatchPositions& positions) {
  const Shape& shape = positions.shape();
  const MismatchPositions flat = positions.flattened();
  std::optional<CellSet> grid = flat.cells() > 1 ? find_grid(flat) : std::nullopt;
  if (!grid) return std::nullopt;
  // Any column recurs once in each row.
  const Box bounding_box =
      MismatchPositions(shape, flat.split(*grid).first.runs(), positions.weight()).bounding_box();
  for (std::size_t axis = 0; axis < bounding_box.extent.size(); ++axis) {
    if (2 * bounding_box.extent[axis] < shape[axis]) return std::nullopt;
  }
  for (std::uint64_t row = 1; const std::uint64_t length : reversed(shape)) {
    row *= length;
    if (row > 1 && grid->stripes[0].period % row == 0) return std::nullopt;
  }
  return grid;
}

/// A period in storage order shows along the last axis as its common divisor with the length of a row.
bool is_trace_of_flat_grid(const CellSet& grid, const MismatchPositions& positions) {
  const std::size_t axes = positions.shape().size();
  const Stripes& along = grid.stripes[0];
  if (axes < 2 || along.axis + 1 != axes) return false;
  const std::optional<CellSet> flat = find_flat_grid(positions);
  return flat && flat->stripes[0].period > along.period && flat->stripes[0].period % along.period == 0 &&
         flat->stripes[0].spans[0].length <= along.spans[0].length &&
         ratio(positions.flattened().count_in(*flat), positions.count_in(grid)) >= 0.9;
}

/// Takes patterns out of the mismatches that are left.
class PatternSearch {
 public:
  PatternSearch(MismatchPositions positions, const std::vector<Box>& blocks)
      : blocks_(blocks), all_(positions), patterns_{{}, std::move(positions)} {}

  SpatialPatterns run() {
    const Shape& shape = all_.shape();
    if (all_.cells() > 1) {
      take_large_region();
      take_bands_and_grid();
      if ((rest().cells() > 0 || has_wide_corners()) && take_confined()) return std::move(patterns_);
      for (int again = 0; again < 2 && take_regions(); ++again) take_bands_and_grid();
    }
    if (patterns_.found.empty() &&
        std::count_if(shape.begin(), shape.end(), [](auto n) { return n > 1; }) > 1)
      take_flat_grid();
    if (!take_isolated()) take_cloud();
    return std::move(patterns_);
  }

 private:
  [[nodiscard]] const MismatchPositions& rest() const { return patterns_.rest; }

  SpatialPattern& take(FindingKind kind, const CellSet& pattern) {
    auto [inside, outside] = rest().split(pattern);
    patterns_.rest = std::move(outside);
    return patterns_.found.emplace_back(SpatialPattern{kind, std::move(inside)});
  }

  [[nodiscard]] bool has_wide_corners() const {
    return std::any_of(patterns_.found.begin(), patterns_.found.end(), [](const SpatialPattern& pattern) {
      const CellSet& cells = pattern.bands.cells;
      return cells.needed > 1 && pattern.bands.depths[cells.stripes[0].axis].above > kThinBand;
    });
  }

  /// Mismatches that touch a wall or a seam only where the flow does are too few and too patchy to stand out
  /// as bands. They are one pattern all the same if every one of them lies there, and chance would not put it
  /// there.
  bool take_confined() {
    const std::optional<Confinement> place =
        all_.cells() >= 3 ? find_confinement(all_, blocks_) : std::nullopt;
    if (!place || place->depth() > kThinBand ||
        std::pow(place->share_of(all_.shape()), static_cast<double>(all_.cells())) > 1e-4)
      return false;
    patterns_ = {{}, all_};
    if (place->has_seams()) take(FindingKind::Seams, place->seams.cells).bands = place->seams;
    if (place->has_walls()) take(FindingKind::Edges, place->walls.cells).bands = place->walls;
    return true;
  }

  /// First, so that no pattern that crosses it cuts it up.
  void take_large_region() {
    const std::optional<Box> box = find_region(rest(), 0);
    if (!box || is_slab(*box, all_.shape())) return;
    for (std::size_t axis = 0; axis < box->extent.size(); ++axis) {
      if (box->extent[axis] <= 4 && all_.shape()[axis] >= 16) return;
    }
    const MismatchPositions inside = rest().split(CellSet::of(*box)).first;
    if (ratio(inside.cells(), rest().cells()) < 0.35 || density(inside, *box) < 0.7 ||
        find_seams(inside, blocks_))
      return;
    // A frame around a small array, or a fine grid, is dense too.
    if (density(inside, *box) < 0.99 && find_grid(inside)) return;
    take(FindingKind::Region, CellSet::of(*box));
    ++regions_;
  }

  /// A grid's lines run along the edges and seams too, and seams may be a grid's lines.
  void take_bands_and_grid() {
    if (rest().cells() < 2 || has_bands_or_grid_) return;
    std::optional<Bands> edges = find_edges(rest());
    const auto [outer, inner] = rest().split(edges ? edges->cells : CellSet());
    std::optional<Bands> seams =
        inner.cells() > 0 && blocks_.size() > 1 ? find_seams(inner, blocks_) : std::nullopt;
    std::optional<CellSet> grid = inner.cells() > 0 ? find_grid(inner) : std::nullopt;
    if (grid && seams) {
      const MismatchPositions on_grid = inner.split(*grid).first;
      if (ratio(on_grid.count_in(seams->cells), on_grid.cells()) >= 0.9) {
        grid.reset();
      } else if (ratio(inner.split(seams->cells).first.count_in(*grid), inner.count_in(seams->cells)) >=
                 0.75) {
        seams.reset();
      }
    }
    if (grid && !edges && !seams && is_trace_of_flat_grid(*grid, rest())) {
      has_bands_or_grid_ = true;
      return take_flat_grid();
    }
    if (grid && edges && ratio(outer.count_in(*grid), outer.cells()) >= 0.75) edges.reset();
    if (edges) take(FindingKind::Edges, edges->cells).bands = *edges;
    if (seams) take(FindingKind::Seams, seams->cells).bands = *seams;
    if (grid) {
      take(FindingKind::Grid, *grid).grid = *grid;
      for (const Stripes& stripes : grid->stripes) bridged_ = std::max(bridged_, stripes.spans[0].length);
    }
    has_bands_or_grid_ = edges || seams || grid;
  }

  bool take_regions() {
    const std::size_t before = regions_;
    for (; regions_ < kMaxRegions && rest().cells() > 1; ++regions_) {
      const std::optional<Box> box = find_region(rest(), bridged_);
      if (!box) break;
      take(FindingKind::Region, CellSet::of(*box));
      // A region may have hidden a pattern.
      if (!has_bands_or_grid_ && regions_ == before) return ++regions_, true;
    }
    return false;
  }

  void take_flat_grid() {
    if (is_checkerboard(rest())) return static_cast<void>(take(FindingKind::Grid, {.needed = 0}));
    const std::optional<CellSet> grid = find_flat_grid(rest());
    if (!grid) return;
    const auto [inside, outside] = rest().flattened().split(*grid);
    patterns_.found.push_back(
        {FindingKind::Grid, {all_.shape(), inside.runs(), all_.weight()}, {}, *grid, true});
    patterns_.rest = {all_.shape(), outside.runs(), all_.weight()};
  }

  /// Among all the mismatches, along any axis.
  [[nodiscard]] bool has_neighbour(const MismatchRun& run) const {
    const auto is_mismatch = [runs = &all_.runs()](std::uint64_t index) {
      const auto found = std::partition_point(runs->begin(), runs->end(), [&](const MismatchRun& one) {
        return one.index + one.length <= index;
      });
      return found != runs->end() && found->index <= index;
    };
    std::uint64_t stride = 1;
    for (std::size_t axis = all_.shape().size(); axis-- > 0; stride *= all_.shape()[axis]) {
      const std::uint64_t at = run.index / stride % all_.shape()[axis];
      if ((at > 0 && is_mismatch(run.index - stride)) ||
          (at + 1 < all_.shape()[axis] && is_mismatch(run.index + stride)))
        return true;
    }
    return false;
  }

  bool take_isolated() {
    const std::uint64_t cells = element_count(all_.shape());
    if (rest().cells() == 0 || all_.is_sample() || cells < 4 ||
        (rest().cells() > 1 && rest().cells() > cells / 50))
      return false;
    std::vector<MismatchRun> alone;
    std::vector<MismatchRun> others;
    for (const MismatchRun& run : rest().runs())
      (run.length == 1 && !has_neighbour(run) ? alone : others).push_back(run);
    if (ratio(alone.size(), rest().cells()) < 0.75 || is_cloud()) return false;
    patterns_.found.push_back({FindingKind::Isolated, {all_.shape(), std::move(alone), 1}});
    patterns_.rest = {all_.shape(), std::move(others), 1};
    return true;
  }

  /// Whether the rest are many, and scattered over one part of the array only.
  [[nodiscard]] bool is_cloud() const {
    if (rest().cells() < 16 || regions_ >= kMaxRegions) return false;
    const Box bounding_box = rest().bounding_box();
    const double share = cells_in(bounding_box) / static_cast<double>(element_count(all_.shape()));
    if (share > 0.55) return false;
    // Two spots that lie far apart are no region.
    for (std::size_t axis = 0; axis < bounding_box.extent.size(); ++axis) {
      if (rest().profile(axis).peaks(0, bounding_box.extent[axis] / 3).size() > 1) return false;
    }
    return patterns_.found.empty() || rest().cells() > all_.cells() / 20;
  }

  void take_cloud() {
    if (is_cloud()) take(FindingKind::Region, CellSet::of(rest().bounding_box()));
  }

  const std::vector<Box>& blocks_;
  /// In the order of their indices.
  MismatchPositions all_;
  SpatialPatterns patterns_;
  std::size_t regions_ = 0;
  bool has_bands_or_grid_ = false;
  /// The gaps that a grid has left in what remains.
  std::uint64_t bridged_ = 0;
};

}  // namespace

SpatialPatterns find_patterns(MismatchPositions positions, const std::vector<Box>& blocks) {
  std::vector<MismatchRun> runs = positions.runs();
  std::sort(runs.begin(), runs.end(),
            [](const MismatchRun& a, const MismatchRun& b) { return a.index < b.index; });
  if (positions.shape().empty() || runs.empty()) return {{}, std::move(positions)};
  return PatternSearch({positions.shape(), std::move(runs), positions.weight()}, blocks).run();
}

}  // namespace assay::findings
