#pragma once

#include <assay/report.hpp>
#include <span>
#include <unordered_set>

#include "capture/claims.hpp"
#include "capture/stage.hpp"
#include "checks/selection.hpp"

namespace assay::capture {

/// Compares a run with a golden, or with its fingerprint.
class Verification {
 public:
  /// `selection` must outlive it.
  explicit Verification(Selection& selection) : selection_(selection) {}
  virtual ~Verification() = default;

  virtual void add(StepNumber step, const Claim& claim, const Policy& policy, const Piece& piece,
                   Stage& stage) = 0;
  /// Collective. Rank 0 adds an entry for each of `claims`.
  virtual void end_step(StepNumber step, const std::vector<Claim>& claims, Report& report) = 0;
  /// Collective, after `end_step`: gives pictures to the entries that it added.
  virtual void illustrate(StepNumber /*step*/, const std::vector<Claim>& /*claims*/,
                          std::span<ArrayReport> /*entries*/) {}
  /// From this rank's pieces so far, as far as they can be judged before the end of the step.
  [[nodiscard]] virtual ArrayReport entry_so_far(StepNumber step, const Claim& claim) = 0;

  /// For rank 0: adds the golden's arrays that were never checked, of the steps before `next`, or of all.
  void add_missing(StepNumber next, Report& report);

 protected:
  /// For rank 0: the golden has an array at this path.
  void expect(const std::string& path);
  void note_checked(StepNumber step, const std::string& field) { unchecked_[step].erase(field); }
  [[nodiscard]] virtual Description describe_expected(const std::string& path) const = 0;

  Selection& selection_;

 private:
  /// On rank 0: the golden's arrays that have not been checked yet, by step.
  std::map<StepNumber, std::unordered_set<std::string>> unchecked_;
};

}  // namespace assay::capture
