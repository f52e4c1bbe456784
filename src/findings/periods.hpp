#pragma once

#include <optional>

#include "findings/positions.hpp"

// Finds mismatches that recur at a fixed distance, as those of a faulty tile, warp or vector loop do.
namespace assay::findings {

/// Mismatches that recur at a fixed distance along some axes. Each of the pattern's stripes has a period.
[[nodiscard]] std::optional<CellSet> find_grid(const MismatchPositions& positions);

/// Whether many mismatches all lie on the squares of one colour.
[[nodiscard]] bool is_checkerboard(const MismatchPositions& positions);

}  // namespace assay::findings
