#pragma once

#include <optional>

#include "findings/positions.hpp"

// Finds mismatches that lie along the faces of an array, or along the seams between the blocks of a
// decomposition.
namespace assay::findings {

/// No usual stencil reaches further than this.
inline constexpr std::uint64_t kStencilDepth = 4;
/// Most halos and boundary conditions reach no further than this.
inline constexpr std::uint64_t kThinBand = 2;

/// How deep the mismatches reach from some planes across one axis. 0 if there are none on that side.
struct Depths {
  std::uint64_t below = 0;
  std::uint64_t above = 0;
};

struct Bands {
  /// For each axis. Plane n lies between the coordinates n - 1 and n.
  std::vector<Shape> planes;
  std::vector<Depths> depths;
  CellSet cells;
};

/// The layers that lie so deep on each side of some planes, which are in order, across an axis of this
/// length.
[[nodiscard]] Stripes stripes_of(std::size_t axis, const Shape& planes, Depths depths, std::uint64_t length);

/// The share of an array that lies in any one of the stripes.
[[nodiscard]] double share_covered(const CellSet& pattern, const Shape& shape);

/// The planes at which blocks meet, in order.
[[nodiscard]] Shape seams_across(std::size_t axis, const std::vector<Box>& blocks);

/// The low face's depth is `above`, and the high face's is `below`.
[[nodiscard]] std::optional<Bands> find_edges(const MismatchPositions& positions);

/// `blocks` tile the array. The pattern needs two axes if the mismatches lie only where seams cross.
[[nodiscard]] std::optional<Bands> find_seams(const MismatchPositions& positions,
                                              const std::vector<Box>& blocks);

}  // namespace assay::findings
