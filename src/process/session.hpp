#pragma once

// One run's checks, step by step. A session names each check, hands its pieces to the verifier and the
// recorder, and brings the ranks together when a step ends. One thread uses it at a time.

#include <chrono>

#include "engine/heat_map_quota.hpp"
#include "golden/replacing.hpp"
#include "process/outcome.hpp"
#include "process/settings.hpp"
#include "record/recorder.hpp"
#include "verify/replay.hpp"
#include "verify/verifier.hpp"

namespace assay::capture {

class Session {
 public:
  /// Collective, and throws on all ranks.
  Session(Settings settings, Communicator ranks, RunListener& listener);

  /// These involve no other rank. What goes wrong, in `make_call` too, is kept for the end of the step.
  void check(const CheckName& name, const std::function<Call()>& make_call);
  void scope_begin(const CheckName& name, const ScopeLinks& links = {}) { scopes_.begin(name, links); }
  [[nodiscard]] const std::string& current_scope() const { return scopes_.current(); }
  void scope_end() { scopes_.end(); }
  /// What this rank knows so far of the array that the calling thread checked last.
  [[nodiscard]] Report last_check();
  /// Whether inputs and outputs may be written.
  [[nodiscard]] bool overwrites() const { return settings_.verify.mode != RunMode::Verify; }
  /// Throws outside a replay, or if the golden has no such array.
  [[nodiscard]] ArrayInfo recorded_info(std::string_view path) const;

  /// Collective. False if the run has failed, and nothing is left but to `finish`.
  [[nodiscard]] bool step(std::int64_t number);
  /// Whether that was because it was asked to stop at the first failure.
  [[nodiscard]] bool stopped() const { return stopped_; }
  /// Collective. False if there is no further call, or the run has failed.
  [[nodiscard]] bool replay_next(std::string_view scope);
  /// Whether an error has ended the run.
  [[nodiscard]] bool failed() const { return failed_; }

  /// Collective. Only rank 0's outcome means anything. `failure` says how the program has failed, if it has.
  [[nodiscard]] Outcome finish(const std::string& failure);
  /// On rank 0, after `finish`: the output, if there is one that is fit to publish.
  [[nodiscard]] std::unique_ptr<NewFile> take_output() { return std::move(output_); }

 private:
  /// Adds the time until the end of its scope to a total.
  class Stopwatch {
   public:
    explicit Stopwatch(std::chrono::steady_clock::duration& total) : total_(total) {}
    Stopwatch(const Stopwatch&) = delete;
    Stopwatch& operator=(const Stopwatch&) = delete;
    ~Stopwatch() { total_ += std::chrono::steady_clock::now() - start_; }

   private:
    std::chrono::steady_clock::duration& total_;
    std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  };

  // These are in session.cpp.
  void take_pieces(Metadata& array, const LocalBlock& block, const Policy& policy);
  void tell_if_first_failure(const Metadata& array);
  /// Whether the recorder or the check of ids needs the ids themselves, and not only their hash.
  [[nodiscard]] bool keeps_ids() const;
  // These are in session_steps.cpp.
  /// Calls and repeats are counted anew in each step, and with `counts_anew`.
  void begin_step(StepNumber step, bool counts_anew = false);
  /// `request` says what the program does now. `may_be_in_scope` is for the end of the run.
  void end_step(const std::string& request, bool may_be_in_scope = false);
  /// A step that --steps leaves out ends without any message between the ranks.
  [[nodiscard]] bool skips_step() const { return !replay_ && !selection_.selects(step_); }
  void end_skipped_step(const std::string& request);
  /// Collective. Rank 0 stands in for the blocks that a partial array does not have.
  void mask_uncovered_cells(const StepChecks& checks);
  void count_checks(const StepChecks& checks);
  void refuse_unrecordable(const StepChecks& checks);
  /// For rank 0: the recorded checks that were not made, from the current step up to `end`.
  void report_missing(std::optional<StepNumber> end);
  /// For rank 0, likewise.
  void report_untaken_calls();
  void emit(ArrayReport entry);
  /// Collective. Runs `work` on rank 0, and throws its error, or any that the listener has had, on all ranks.
  void on_root(const std::function<void()>& work);
  void stop_if_asked();
  void finish_checks(const std::string& failure);
  /// Runs collective work, unless an error has ended the run. Its own error does.
  void attempt(const std::function<void()>& work);

  Settings settings_;
  Communicator ranks_;
  RunListener& listener_;
  WatchedFile watched_golden_;
  Selection selection_;
  ThreadPool workers_;
  PieceStore store_;
  HeatMapQuota heat_maps_;
  Context context_;
  std::optional<Golden> golden_;
  std::optional<Verifier> verifier_;
  std::optional<Replay> replay_;
  std::unique_ptr<Recorder> recorder_;
  std::unique_ptr<NewFile> output_;

  StepNumber step_;
  std::string replayed_scope_;
  Scopes scopes_;
  LocalChecks checks_;

  /// These are for rank 0. The report has no entries, which go to the listener.
  Report report_;
  Verdict worst_entry_ = Verdict::Same;
  /// The other ranks must not be left waiting if the listener throws.
  DeferredError listener_error_;
  WeakPasses weak_passes_;
  WarnedArrays wholly_masked_;
  WarnedArrays unloaded_inputs_;
  WarnedArrays omitted_by_driver_;
  WarnedArrays doubted_host_copies_;

  std::chrono::steady_clock::duration time_used_{};
  std::uint64_t arrays_ = 0;
  std::uint64_t replayed_arrays_ = 0;
  bool has_told_of_failure_ = false;
  bool failed_ = false;
  bool stopped_ = false;
  bool output_is_partial_ = false;
  bool has_left_out_steps_ = false;
};

}  // namespace assay::capture
