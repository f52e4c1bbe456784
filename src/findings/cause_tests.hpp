#pragma once

#include <optional>

#include "findings/observations.hpp"

// One test for each cause that a single failed array can prove. A test passes only if the data also rules out
// the causes that look alike, and its comment says which those are. They expect some observed cells.
namespace assay::findings {

/// What a test has shown.
struct Proof {
  /// Unset where the observation is certain, but fits more than one cause.
  std::optional<Cause> cause;
  /// What was seen, with its next step. A finding of the same kind that exists already is used in its place.
  Finding finding;
  /// Why no other cause fits, as a clause that follows the finding's text. May be empty.
  std::string evidence = {};
};

// By the values, in value_causes.cpp.

[[nodiscard]] std::optional<Proof> prove_garbage(const Observations& seen);
[[nodiscard]] std::optional<Proof> prove_stale(const Observations& seen);
[[nodiscard]] std::optional<Proof> prove_factor(const Observations& seen);
[[nodiscard]] std::optional<Proof> prove_single_precision(const Observations& seen);
[[nodiscard]] std::optional<Proof> prove_misplaced(const Observations& seen);

/// Whether a factor is what rounding a constant to f32 makes of it.
[[nodiscard]] bool is_float_rounding(Number factor, double epsilon);

// By the places, in place_causes.cpp.

[[nodiscard]] std::optional<Proof> prove_halo_or_boundary(const Observations& seen);
[[nodiscard]] std::optional<Proof> prove_race(const Observations& seen);

/// Whether the mismatches keep to walls or seams because little else changed since the previous check.
[[nodiscard]] bool only_the_bands_changed(const Observations& seen);

/// Such as "the last 6 cells of each block along axis 1". Empty unless the mismatches lie so.
[[nodiscard]] std::string block_ends_text(const Observations& seen);

}  // namespace assay::findings
