#pragma once

#include <assay/diff.hpp>
#include <string>
#include <vector>

namespace assay::calibrate {

struct Request {
  /// Two or more, each as an operand of `diff`.
  std::vector<std::string> runs;
  /// At least 1.
  double margin = 4;
  /// It sets no limit.
  DiffOptions options;
};

struct Calibration {
  /// A rules file that has been seen to accept every run against every other. Empty if there are errors.
  std::string rules;
  std::vector<std::string> warnings;
  std::vector<std::string> errors;
};

/// Compares each ordered pair of runs twice: to measure them, and under the rules that come of it.
/// Throws on a bad request.
[[nodiscard]] Calibration calibrate(const Request& request);

}  // namespace assay::calibrate
