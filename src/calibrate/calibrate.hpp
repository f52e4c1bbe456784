#pragma once

#include <assay/diff.hpp>
#include <string>
#include <vector>

// `assay calibrate`: finding limits from how runs that are trusted differ among themselves.

namespace assay::calibrate {

struct Request {
  /// Two or more, each as an operand of `diff`.
  std::vector<std::string> runs;
  /// At least 1.
  double margin = 4;
  /// It sets no limit.
  DiffOptions options;
  /// Whether every limit is a `rel_l2`, the only kind that a fingerprint can judge.
  bool for_fingerprints = false;
};

struct Calibration {
  /// A rules file that has been seen to accept every run against every other. Empty if there are errors.
  std::string rules;
  std::vector<std::string> warnings;
  std::vector<std::string> errors;
};

/// Compares each ordered pair of runs twice: to measure them, and under the rules that come of it. Candidates
/// that were kept under resync or replay are compared only with their golden, and give limits for all steps.
/// Throws on a bad request.
[[nodiscard]] Calibration calibrate(const Request& request);

}  // namespace assay::calibrate
