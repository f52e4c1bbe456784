#pragma once

#include "blocks/sweep.hpp"
#include "findings/evidence.hpp"
#include "findings/failed_array.hpp"

// The pass that reads every cell of a failed array, and tests hypotheses on each mismatch.
namespace assay::findings {

/// What a pass is to test.
struct Hypotheses {
  std::vector<Relation> relations = {};
  bool is_permuted = false;
  /// Set to count `Evidence::large_errors`.
  std::optional<double> large_error = std::nullopt;
};

/// Sorts each mismatch in a region of two arrays of the failed candidate's shape into a group.
[[nodiscard]] Evidence classify_mismatches(const FailedArray& failed, const Pair<const Array*>& arrays,
                                           const Box& region, const Hypotheses& hypotheses,
                                           const Resources& resources);

}  // namespace assay::findings
