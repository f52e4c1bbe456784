#pragma once

#include <assay/report.hpp>

#include "fingerprint/fingerprint.hpp"

namespace assay::fingerprint {

/// Of ||c - r|| / ||r||, for two parts of floats at the same indices, whose hashes differ.
/// docs/fingerprints.md derives the interval.
[[nodiscard]] Estimate estimate(const Part& reference, const Part& candidate);

}  // namespace assay::fingerprint
