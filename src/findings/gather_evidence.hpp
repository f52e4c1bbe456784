#pragma once

#include "blocks/sweep.hpp"
#include "core/ranks.hpp"
#include "findings/evidence.hpp"
#include "findings/failed_array.hpp"

// The first step of explaining a failure. A small sample suggests hypotheses, and one pass tests them on
// every cell. Guessing is the costly part, so this keeps a failure within a few times the cost of a
// comparison.
namespace assay::findings {

/// Guesses hypotheses from a sample, and tests the guesses on every cell in one pass, which `ranks` share.
/// The result is on rank 0. It covers no cells if the shapes differ and no order of the axes explains that.
[[nodiscard]] Evidence gather_evidence(FailedArray failed, const Resources& resources, const Ranks& ranks);

}  // namespace assay::findings
