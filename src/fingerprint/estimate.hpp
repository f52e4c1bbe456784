#pragma once

#include <assay/report.hpp>

#include "fingerprint/fingerprint.hpp"

// Estimating the relative L2 error between two arrays from their fingerprints alone. A sketch is a linear map
// that nearly keeps lengths, so the distance between two sketches is close to that between the arrays.

namespace assay::fingerprint {

/// Of ||c - r|| / ||r||, for two parts of floats at the same indices, whose hashes differ.
/// docs/fingerprints.md derives the interval.
[[nodiscard]] Estimate estimate(const Part& reference, const Part& candidate);

}  // namespace assay::fingerprint
