#pragma once

#include <chrono>
#include <unordered_map>

#include "capture/recording.hpp"
#include "capture/verification.hpp"
#include "engine/weak_passes.hpp"
#include "golden/replacing.hpp"
#include "process/outcome.hpp"
#include "process/settings.hpp"

namespace assay::capture {

/// One run's checks, step by step. One thread uses it at a time.
class Session {
 public:
  /// Collective, and throws on all ranks. Arrays are written to `output_path`, if the settings have an
  /// output.
  Session(Settings settings, Communicator ranks, RunListener& listener);

  /// Involves no other rank. What goes wrong, in `make_call` too, is kept for the end of the step.
  void check(const CheckName& name, const std::function<Call()>& make_call);
  /// What this rank knows so far of the array that the calling thread checked last.
  [[nodiscard]] Report last_check();

  /// Collective. False if the run has failed, and nothing is left but to `finish`.
  [[nodiscard]] bool step(std::int64_t number);
  /// Whether that was because it was asked to stop at the first failure.
  [[nodiscard]] bool stopped() const { return stopped_; }

  /// Collective. Only rank 0's outcome means anything. `failure` says how the program has failed, if it has.
  [[nodiscard]] Outcome finish(const std::string& failure);
  /// On rank 0, after `finish`: the output, if there is one that is fit to publish.
  [[nodiscard]] std::unique_ptr<NewFile> take_output() { return std::move(output_); }

 private:
  struct Repeats {
    std::uint64_t count = 0;
    std::uint64_t thread = 0;
  };

  [[nodiscard]] std::string field_for(const std::string& name, bool is_whole, std::string& error);
  void take_pieces(const LocalBlock& block, const Policy& policy, Claim& claim);
  void end_step(const std::string& request);
  void settle(std::vector<Claim>& claims);
  void note_problems(const std::vector<Claim>& claims);
  /// Runs collective work, unless an error has ended the run. Its own error does.
  void attempt(const std::function<void()>& work);

  Settings settings_;
  Communicator ranks_;
  RunListener& listener_;
  WatchedFile golden_;
  std::size_t delivered_ = 0;
  Selection selection_;
  Stage stage_;
  bool by_fingerprint_ = false;
  std::unique_ptr<Verification> verifier_;
  std::unique_ptr<Recording> recorder_;
  std::unique_ptr<NewFile> output_;
  /// On rank 0.
  Report report_;
  WarnedArrays wholly_masked_;
  std::chrono::steady_clock::duration time_used_{};
  std::uint64_t arrays_ = 0;
  bool failed_ = false;
  bool stopped_ = false;
  bool output_is_partial_ = false;

  StepNumber step_;
  /// These four are of this rank's checks in this step, by field or by name.
  std::vector<Claim> claims_;
  std::unordered_map<std::string, std::size_t> positions_;
  std::unordered_map<std::string, Repeats> repeats_;
  std::unordered_map<std::string, StagedRows> rows_;
};

}  // namespace assay::capture
