#pragma once

#include <optional>

#include "findings/bands.hpp"

// Tests whether all the mismatches keep to the walls of an array, to the seams between its blocks, or to one
// end of each block. Unlike the search for bands, it does not need them to be many or to fill a plane.
namespace assay::findings {

/// Thin bands that together hold every mismatch. One of the two may have no stripes.
struct Confinement {
  Bands walls;
  Bands seams;
  /// The same planes, with a margin beyond the bands on both sides.
  CellSet near_walls;
  CellSet near_seams;

  [[nodiscard]] bool has_walls() const { return !walls.cells.stripes.empty(); }
  [[nodiscard]] bool has_seams() const { return !seams.cells.stripes.empty(); }
  /// Of the deepest band.
  [[nodiscard]] std::uint64_t depth() const;
  /// At least the share of an array that the bands cover.
  [[nodiscard]] double share_of(const Shape& shape) const;
};

/// Each band is no deeper than its mismatches need. Short axes have no bands, since they are all edge.
[[nodiscard]] std::optional<Confinement> find_confinement(const MismatchPositions& positions,
                                                          const std::vector<Box>& blocks);

/// The first or last layers of the blocks along an axis.
struct BlockEnds {
  std::size_t axis;
  bool are_last;
  std::uint64_t depth;
};

/// Set if every mismatch lies at the same end of its block, in two or more rows of blocks.
[[nodiscard]] std::optional<BlockEnds> find_block_ends(const MismatchPositions& positions,
                                                       const std::vector<Box>& blocks);

}  // namespace assay::findings
