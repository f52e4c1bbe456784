#pragma once

#include <assay/report.hpp>

#include "blocks/sweep.hpp"
#include "core/ranks.hpp"
#include "fingerprint/fingerprint.hpp"
#include "rules/rules.hpp"

// Comparing arrays by their fingerprints.
namespace assay {

/// Describes both sides, and notes how their shapes and types differ. True if their values can be compared.
bool compare_outlines(const fingerprint::Fingerprint& reference, const fingerprint::Fingerprint& candidate,
                      const Policy& policy, ArrayReport& entry);

/// Does that, and judges the values. What fingerprints cannot tell makes the entry an error.
void compare_fingerprints(const fingerprint::Fingerprint& reference,
                          const fingerprint::Fingerprint& candidate, const Policy& policy,
                          ArrayReport& entry);

/// Whether either was read from a fingerprint.
[[nodiscard]] bool has_fingerprint(const Pair<const Array*>& arrays);

/// As `compare_arrays`, for such a pair. Returns the bytes that were read.
std::uint64_t compare_by_fingerprints(const Pair<const Array*>& arrays, const Policy& policy,
                                      const Resources& resources, ArrayReport& entry, const Ranks& ranks);

}  // namespace assay
