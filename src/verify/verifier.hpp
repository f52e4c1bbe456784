#pragma once

// Compares a run with its golden. Each check feeds an `ArrayComparison` as it is made, and may then be
// overwritten. At the end of the step the ranks' results are merged into entries.

#include <unordered_map>
#include <unordered_set>

#include "checks/step_checks.hpp"
#include "engine/array_comparison.hpp"
#include "engine/shared_factors.hpp"
#include "engine/weak_passes.hpp"
#include "verify/expected_array.hpp"
#include "verify/paired_checks.hpp"
#include "verify/run_history.hpp"
#include "verify/verify_options.hpp"

namespace assay::capture {

class Verifier {
 public:
  using EntrySink = std::function<void(ArrayReport)>;

  /// The first three arguments must outlive it, and the context must have a store.
  Verifier(Golden& golden, Selection& selection, const Context& context, const VerifyOptions& options);

  /// Collective.
  void begin_step(StepNumber step);

  /// These five involve no other rank. The first says which pieces of a check it needs.
  [[nodiscard]] PieceChoice pieces_wanted(CheckRole role) const;
  /// Returns what to call with each of those pieces. The array and the block must outlive the result.
  [[nodiscard]] PieceVisitor compare(const Metadata& array, const LocalBlock& block, const Policy& policy);
  /// Fills in an input without comparing it. Returns false, having done nothing, if it may not be written.
  [[nodiscard]] bool load(const Metadata& array, const LocalBlock& block, const Policy& policy);
  /// Whether this rank's pieces so far show that the array fails.
  [[nodiscard]] bool has_failed(const Metadata& array) const;
  /// From those pieces, as far as they can be judged before the end of the step.
  [[nodiscard]] ArrayReport entry_so_far(const Metadata& array, const CallsByScope& calls);

  /// For cells of a partial array that no block owns. One rank calls it before `end_step`.
  void add_uncovered(const Metadata& array, const BlockPiece& piece);

  /// Collective. On rank 0, `sink` gets an entry for each array that was selected and not loaded.
  void end_step(const StepChecks& checks, const EntrySink& sink);

  /// For rank 0: gives `sink` an entry for each check of a step that `is_required`, is selected, and has not
  /// been made in the step that has just ended.
  void report_missing(const RecordedStep& step, const std::function<bool(const CheckKey&)>& is_required,
                      const EntrySink& sink);
  /// For rank 0: whether any of those was selected away.
  [[nodiscard]] bool has_ignored() const { return ignored_ > 0; }
  /// For rank 0: adds the warnings, the bytes compared and the missing arrays that were selected away.
  void finish(Report& report);

 private:
  /// One array of this step, or one pair.
  struct Target {
    /// Unset if the golden has no such array.
    std::optional<ExpectedArray> expected;
    /// Null without it, or after an error.
    std::unique_ptr<ArrayComparison> comparison;
    std::string error;
    bool is_overwritten = false;
  };
  /// An entry of this step that is being made.
  struct Result {
    const Metadata* array;
    Target* target;
    ArrayReport entry = {};
  };

  [[nodiscard]] bool overwrites(CheckRole role) const;
  [[nodiscard]] std::vector<CheckKey> recorded_keys(const CheckKey& key, const PairedKeys* pair) const;
  /// Makes it if it is not there yet.
  Target& target_for(const Metadata& array, const Policy& policy, const PairedKeys* pair = nullptr);
  /// Returns the two halves as one array, with what is wrong with them as its error.
  [[nodiscard]] Metadata join_pair(const PairedKeys& pair, const Metadata& half, const StepChecks& checks);
  void fill_in(const Metadata& array, const Target* target, const CallsByScope& calls,
               ArrayReport& entry) const;
  void complete(const Metadata& array, const Target* target, ArrayReport& entry);

  Golden& golden_;
  Selection& selection_;
  const Context& context_;
  VerifyOptions options_;
  SharedFactors shared_factors_;
  PairedChecks pairs_;

  std::shared_ptr<const RecordedStep> step_;
  /// By field.
  std::unordered_map<std::string, Target> targets_;
  std::uint64_t entries_before_ = 0;

  /// The rest is for rank 0. These are the golden's paths that this step has met.
  std::unordered_set<std::string> checked_;
  RunHistory history_;
  std::uint64_t bytes_compared_ = 0;
  std::uint64_t ignored_ = 0;
  WarnedArrays unjudged_copies_;
  WarnedArrays unjudged_ghosts_;
  WarnedArrays not_overwritten_;
};

/// Throws unless the golden can serve these options, and `keep` if a candidate is to be kept.
void check_serves(const Golden& golden, const VerifyOptions& options, bool keep);

}  // namespace assay::capture
