#pragma once

#include <assay/report.hpp>

#include "findings/bands.hpp"

// Finds where mismatches lie: along edges or seams, on a grid, in a box, or alone.
namespace assay::findings {

/// Some mismatches, and the pattern that they lie in.
struct SpatialPattern {
  FindingKind kind;
  MismatchPositions cells;
  /// For edges and seams.
  Bands bands = {};
  /// For a grid. If `is_flat`, its one axis is the array's flat index. A checkerboard has no stripes.
  CellSet grid = {};
  bool is_flat = false;
};

struct SpatialPatterns {
  std::vector<SpatialPattern> found;
  MismatchPositions rest;
};

/// Takes patterns out of the mismatches, one after the other. `blocks` are the pieces of a captured array.
[[nodiscard]] SpatialPatterns find_patterns(MismatchPositions positions, const std::vector<Box>& blocks);

}  // namespace assay::findings
