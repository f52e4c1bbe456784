#pragma once

#include <assay/report.hpp>

#include "core/ranks.hpp"
#include "engine/value_comparison.hpp"
#include "findings/context.hpp"
#include "findings/evidence.hpp"
#include "findings/failed_array.hpp"

// Giving findings to a failed entry. What goes wrong here costs the findings, and no more.
namespace assay {

/// Collective. `values` has compared the whole arrays, and reported to `entry`.
void explain_values(const Pair<const Array*>& arrays, const ValueComparison& values,
                    const Resources& resources, const Ranks& ranks,
                    const std::function<void(findings::FailureContext&)>& describe_failure,
                    ArrayReport& entry);

/// Collective. For arrays whose shapes differ.
void explain_shapes(const Pair<const Array*>& arrays, const TypePairing& pairing, const Policy& policy,
                    const Resources& resources, const Ranks& ranks, ArrayReport& entry);

/// The tolerance, counts and worst cell of one field, for which the caller sets the arrays. Unset if the
/// field passes or holds no numbers. `is_whole` says that `values` has seen all of the array.
[[nodiscard]] std::optional<findings::FailedArray> failure_in(const ValueComparison& values,
                                                              std::size_t field, bool is_whole);

/// The same for arrays of two shapes. Unset unless one is the other in another order.
[[nodiscard]] std::optional<findings::FailedArray> shapes_in(const TypePairing& pairing, const Policy& policy,
                                                             const Shape& reference, const Shape& candidate);

/// What follows from a field and its result. `result` must outlive it.
[[nodiscard]] findings::FailureContext setting_for(const Field& field, const Shape& shape,
                                                   const ArrayReport& result);

void add_findings(findings::Evidence evidence, const findings::FailureContext& setting,
                  const std::string& member, ArrayReport& entry);

}  // namespace assay
