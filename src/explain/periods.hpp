#pragma once

#include <optional>

#include "explain/scatter.hpp"

namespace assay::explain {

/// Mismatches that recur at a fixed distance along some axes. Each of the pattern's stripes has a period.
[[nodiscard]] std::optional<Pattern> find_grid(const Scatter& scatter);

/// Whether many mismatches all lie on the squares of one colour.
[[nodiscard]] bool is_checkerboard(const Scatter& scatter);

}  // namespace assay::explain
