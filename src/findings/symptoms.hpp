#pragma once

#include "findings/observations.hpp"
#include "findings/rounding.hpp"

// Turns evidence into findings that say what was seen: how the values are related, and where the mismatches
// lie. None of them says why.
namespace assay::findings {

struct Symptoms {
  std::vector<Finding> findings;
  /// The mismatches that the findings' counts are shares of.
  std::uint64_t mismatches = 0;
  /// Whether a factor, an offset or a conjugate holds in every cell, and not only where values fail.
  bool has_universal_relation = false;
  /// For a rearrangement: how many different values were seen to have moved.
  std::size_t moved_values = 0;
};

/// `seen` was made from the same evidence.
[[nodiscard]] Symptoms find_symptoms(Evidence evidence, const Observations& seen, RoundingVerdict rounding);

}  // namespace assay::findings
