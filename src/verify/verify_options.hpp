#pragma once

// The flags that decide how a run is compared with its golden.

#include <assay/report.hpp>
#include <optional>

namespace assay::capture {

struct VerifyOptions {
  RunMode mode = RunMode::Verify;
  bool check_copies = false;
  /// The seed of --perturb.
  std::optional<std::uint64_t> perturb = std::nullopt;
};

}  // namespace assay::capture
