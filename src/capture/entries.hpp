#pragma once

#include "capture/verifier.hpp"

namespace assay::capture {

/// What the claim alone tells: where the array was checked, and its error if it has one.
[[nodiscard]] ArrayReport entry_of(const Claim& claim);

/// The entry for one array, but for its name and step. `reference` is unset if the golden has no such array,
/// and `by_rank` is null for ranks that compared none of it.
[[nodiscard]] ArrayReport judge(const Claim& claim, const std::optional<ArrayInfo>& reference,
                                const Policy& policy, const std::vector<const Tallies*>& by_rank);

/// Tallies that say nothing but the largest reference values of these.
[[nodiscard]] std::vector<FieldSummary> scales_of(const std::vector<FieldSummary>& tallies);

}  // namespace assay::capture
