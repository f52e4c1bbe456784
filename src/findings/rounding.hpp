#pragma once

#include "findings/observations.hpp"

// Decides whether errors are rounding alone. Being small beside the array's largest value is not enough: one
// outlier can set that value, and a bug can show first in cells that are tiny. So errors are also judged
// against their own cells, and against where they lie.
namespace assay::findings {

enum class RoundingVerdict : std::uint8_t {
  /// Some errors are too large for rounding, even beside the largest value.
  TooLarge,
  /// Small beside the largest value, but not beside their own.
  SmallOnlyInScale,
  /// Of the size of rounding, but they keep to walls or seams, as the first trace of a bug there would.
  Confined,
  Rounding,
};

[[nodiscard]] RoundingVerdict judge_rounding(const Observations& seen);

/// Beside a sentinel such as 1e30 every error looks like rounding, even one as large as its own value.
[[nodiscard]] bool is_scale_in_doubt(const Observations& seen);

/// Whether errors that are too large for rounding are still so small that a limit may be offered for them.
[[nodiscard]] bool are_errors_small(const Observations& seen);

}  // namespace assay::findings
