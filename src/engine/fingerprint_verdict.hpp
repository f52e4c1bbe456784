#pragma once

#include <assay/report.hpp>

#include "fingerprint/fingerprint.hpp"
#include "rules/rules.hpp"

// What two fingerprints prove about their arrays: equal hashes mean equal values, and the sketches bound the
// relative L2 error.
namespace assay {

/// Describes both sides, and notes how their shapes and types differ. True if their values can be compared.
bool compare_outlines(const fingerprint::Fingerprint& reference, const fingerprint::Fingerprint& candidate,
                      const Policy& policy, ArrayReport& entry);

/// Judges the values of two that can be compared. What fingerprints cannot tell makes the entry an error.
void judge_fingerprints(const fingerprint::Fingerprint& reference, const fingerprint::Fingerprint& candidate,
                        const Policy& policy, ArrayReport& entry);

}  // namespace assay
