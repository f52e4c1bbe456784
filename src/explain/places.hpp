#pragma once

#include <assay/report.hpp>

#include "explain/bands.hpp"

namespace assay::explain {

/// Some mismatches, and the pattern that they lie in.
struct Place {
  FindingKind kind;
  Scatter cells;
  /// For edges and seams.
  Bands bands = {};
  /// For a grid. If `is_flat`, its one axis is the array's flat index. A checkerboard has no stripes.
  Pattern grid = {};
  bool is_flat = false;
};

struct Places {
  std::vector<Place> found;
  Scatter rest;
};

/// Takes patterns out of the mismatches, one after the other. `blocks` are the pieces of a captured array.
[[nodiscard]] Places find_places(Scatter scatter, const std::vector<Box>& blocks);

}  // namespace assay::explain
