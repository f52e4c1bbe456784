#pragma once

// Finding the factor that `up_to` lets a candidate carry. The sums are of integers, so the factor depends on
// no thread, rank or block.

#include "blocks/sweep.hpp"
#include "compare/overlap.hpp"
#include "rules/rules.hpp"

namespace assay {

using OverlapBins = std::vector<OverlapSums::Bin>;

/// Whether the policy allows a factor, and the types take one. Integers and strings do not. Throws for
/// floating-point values that cannot be fitted.
[[nodiscard]] bool takes_a_factor(const DataType& reference, const DataType& candidate, const Policy& policy);

/// Reads a region of two prepared arrays of one shape that take a factor.
[[nodiscard]] OverlapBins overlap_in(const Pair<const Array*>& arrays, const Box& region,
                                     const Resources& resources);
[[nodiscard]] OverlapBins merged_bins(const OverlapBins& first, const OverlapBins& second);
[[nodiscard]] Overlap total_of(const OverlapBins& bins);
/// The factor of one array by itself. Throws as `fitted_factor` does.
[[nodiscard]] Fit fit_for(const Equivalence& equivalence, const OverlapBins& bins);

/// Gives a compared entry its fit, or a hint if `up_to` did not apply to values that failed.
void note_fit(const std::optional<Fit>& fit, const Policy& policy, ArrayReport& entry);

}  // namespace assay
