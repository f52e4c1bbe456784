#pragma once

#include <assay/report.hpp>
#include <unordered_map>
#include <unordered_set>

#include "capture/claims.hpp"
#include "capture/illustrator.hpp"
#include "capture/selection.hpp"
#include "capture/stage.hpp"
#include "capture/witness.hpp"
#include "diff/value_comparison.hpp"

namespace assay::capture {

/// What one rank has found in its pieces of one array.
struct Tallies {
  std::vector<Tally> owned;
  std::vector<Tally> copies;
  std::vector<Tally> mask;
  std::optional<Fit> fit = std::nullopt;
  Testimony testimony = {};
};

/// Compares each piece with its part of the golden as it comes, and merges the ranks' tallies after each
/// step.
class Verifier {
 public:
  /// Collective. `selection` must outlive it.
  Verifier(const std::string& golden, const Ranks& ranks, Selection& selection, const DiffOptions& options);

  [[nodiscard]] const Golden& golden() const { return golden_; }

  void add(StepNumber step, const Claim& claim, const Policy& policy, const Piece& piece, Stage& stage);

  /// Collective. Rank 0 adds an entry for each array of the step: those of `claims`, and those never checked.
  void end_step(StepNumber step, const std::vector<Claim>& claims, Report& report);
  /// Collective, after `end_step`: gives pictures to the entries that it added.
  void illustrate(StepNumber step, const std::vector<Claim>& claims, std::span<ArrayReport> entries) {
    illustrator_.end_step(step, claims, {workers_, memory_bytes_}, entries);
  }
  /// For rank 0: adds the golden's arrays that were never checked, of the steps before `next`, or of all.
  void add_missing(StepNumber next, Report& report);

  /// From this rank's pieces so far, as far as they can be judged before the end of the step.
  [[nodiscard]] ArrayReport entry_so_far(StepNumber step, const Claim& claim);

 private:
  struct Progress {
    Tallies tallies;
    /// These cannot be judged until the array's largest value is known.
    std::vector<Piece> unsettled;
  };

  /// Throws if the rules ask for an equivalence that cannot be judged from one check.
  void refuse_unfittable(StepNumber step, const Claim& claim, const Policy& policy,
                         const DataType& reference) const;
  void compare_mask(const std::string& path, const Claim& claim, const Piece& piece, Tallies& tallies);
  void settle(StepNumber step, const std::vector<Claim>& claims);
  void compare(ValueComparison& values, const ArrayPtr& reference, const ArrayPtr& candidate,
               const Piece& piece);
  [[nodiscard]] ArrayReport entry_for(StepNumber step, const Claim& claim,
                                      const std::vector<const Tallies*>& by_rank);

  const Ranks& ranks_;
  Selection& selection_;
  Golden golden_;
  Workers workers_;
  std::uint64_t memory_bytes_;
  Illustrator illustrator_;
  Witness witness_;
  /// By field.
  std::unordered_map<std::string, Progress> progress_;
  /// On rank 0: the golden's arrays that have not been checked yet, by step.
  std::map<StepNumber, std::unordered_set<std::string>> unchecked_;
};

}  // namespace assay::capture
