#pragma once

#include <string>
#include <vector>

#include "calibrate/noise.hpp"

// Grouping arrays into fields: the same array over the steps of a run.

namespace assay::calibrate {

struct Sample {
  std::string name;
  std::uint64_t step = 0;
  Noise noise;
};

/// The arrays whose names differ only in a step's number, or one array that has no such siblings.
struct Series {
  /// The names' parts around the number. For a lone array, `before` is all of its name.
  std::string before;
  std::string after = {};
  /// The least number of digits. 0 for a lone array.
  std::size_t width = 0;
  /// In the order of the steps.
  std::vector<Sample> samples = {};
  /// Whether the rule for another series reaches it, as that for "rho" reaches a golden's "rho#2".
  bool is_shadowed = false;
  /// Whether it is one array of a kernel, at every step and in every repeat, which all share one tolerance.
  bool is_per_kernel = false;

  [[nodiscard]] std::string label() const { return before + (width > 0 ? "N" : "") + after; }
  [[nodiscard]] bool is_group() const { return samples[0].noise.is_group; }
  [[nodiscard]] bool varies() const;
};

/// In the order that their rules must have: each after those whose globs also reach it. With `are_resynced`,
/// each covers all the calls of its kernel where it can.
[[nodiscard]] std::vector<Series> gather_series(NoiseByName noise, bool are_resynced);

}  // namespace assay::calibrate
