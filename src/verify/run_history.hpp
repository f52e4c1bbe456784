#pragma once

// What rank 0 remembers of a run's earlier checks, to help tell the causes of a failure apart: each field's
// previous values, whether an error may have been inherited, and whether a kernel's ghosts were current.

#include <unordered_map>

#include "checks/metadata.hpp"
#include "findings/context.hpp"
#include "golden/golden.hpp"

namespace assay::capture {

class RunHistory {
 public:
  /// The golden must outlive it.
  RunHistory(const Golden& golden, bool overwrites) : golden_(golden), overwrites_(overwrites) {}

  /// Adds what the run knows about a check that has failed. Its entry is `failure.result`.
  void describe(const Metadata& array, findings::FailureContext& failure) const;
  /// Takes the cause from failed ghosts that may be true copies of wrong cells. That happens when a kernel
  /// fills its own ghosts, and its output is then overwritten without them.
  void doubt_inherited_ghosts(const Metadata& array, ArrayReport& entry) const;
  /// Takes every check in turn, after `describe`. `entry` is null for one that was not compared.
  void add(const Metadata& array, const RecordedStep& step, const ArrayReport* entry, bool is_overwritten);

 private:
  using Outcome = findings::RunFacts::Outcome;

  const Golden& golden_;
  bool overwrites_;
  bool has_lasting_failure_ = false;
  /// The path and the array of each field's latest check, by its last name.
  std::unordered_map<std::string, std::pair<std::string, RecordedArray>> latest_;
  struct OverwrittenFailure {
    std::string path;
    long double largest_error;
  };
  /// By last name, for fields whose latest values failed, and were overwritten without their ghosts.
  std::unordered_map<std::string, OverwrittenFailure> overwritten_failures_;
  /// The ghosts of the inputs of each call in this step.
  StepNumber step_;
  std::unordered_map<std::string, Outcome> input_ghosts_;
};

}  // namespace assay::capture
