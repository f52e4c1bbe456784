#pragma once

#include <string>
#include <utility>
#include <vector>

// Which of the trusted runs are compared with which.

namespace assay::calibrate {

struct RunPairs {
  /// Each is a reference and a candidate.
  std::vector<std::pair<std::string, std::string>> pairs;
  /// Whether the candidates were kept under resync or replay. Their errors are then each those of one
  /// kernel's call, and they may hold only some of the golden's arrays.
  bool are_resynced = false;
};

/// Each run against each other, or each resynced candidate against the one golden. Throws if resynced
/// candidates come with no golden, or with several free runs.
[[nodiscard]] RunPairs pair_runs(const std::vector<std::string>& runs);

}  // namespace assay::calibrate
