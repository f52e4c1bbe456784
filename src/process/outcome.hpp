#pragma once

#include <assay/report.hpp>
#include <string>

// What a session hands out as it goes, and at its end.

namespace assay::capture {

/// How a run ended.
struct Outcome {
  /// It has no entries, which went to the listener, but its verdict covers them.
  Report report;
  /// Whether the program was told the verdict, and so may exit with it.
  bool told_program = false;
  std::uint64_t arrays_written = 0;
  std::uint64_t bytes_written = 0;

  /// Such as "recorded 12 arrays (1.5 MiB) in run.h5".
  [[nodiscard]] std::string written_text(bool verifying, const std::string& path) const;
};

/// The run's first failure as one rank sees it, before its step has ended. A crash may come first.
struct EarlyFailure {
  /// How many arrays the rank had checked before in this step.
  std::uint64_t order = 0;
  ArrayReport entry;

  [[nodiscard]] bool precedes(const EarlyFailure& other) const;
};

/// Hears a session's results as they are found. What it throws fails the run.
class RunListener {
 public:
  virtual ~RunListener() = default;

  /// These two are called on rank 0, and in the order of the checks. The second is left out for the last
  /// step.
  virtual void on_entry(ArrayReport entry) = 0;
  virtual void on_step_end() {}
  /// On any rank, and at most once on each.
  virtual void on_early_failure(const EarlyFailure& /*failure*/) {}
};

}  // namespace assay::capture
