#pragma once

#include <assay/report.hpp>
#include <unordered_map>

#include "capture/illustrator.hpp"
#include "capture/verification.hpp"
#include "capture/witness.hpp"
#include "engine/value_comparison.hpp"

namespace assay::capture {

/// What one rank has found in its pieces of one array.
struct Tallies {
  std::vector<FieldSummary> owned;
  std::vector<FieldSummary> copies;
  std::vector<FieldSummary> mask;
  std::optional<Fit> fit = std::nullopt;
  Testimony testimony = {};
};

/// Compares each piece with its part of the golden as it comes, and merges the ranks' tallies after each
/// step.
class Verifier : public Verification {
 public:
  /// Collective. `selection` must outlive it.
  Verifier(const std::string& golden, const Ranks& ranks, Selection& selection, const DiffOptions& options,
           std::uint64_t max_pictured);

  [[nodiscard]] const Golden& golden() const { return golden_; }

  void add(StepNumber step, const Claim& claim, const Policy& policy, const Piece& piece,
           Stage& stage) override;
  void end_step(StepNumber step, const std::vector<Claim>& claims, Report& report) override;
  void illustrate(StepNumber step, const std::vector<Claim>& claims,
                  std::span<ArrayReport> entries) override {
    illustrator_.end_step(step, claims, {workers_, memory_bytes_}, entries);
  }
  [[nodiscard]] ArrayReport entry_so_far(StepNumber step, const Claim& claim) override;

 private:
  struct Progress {
    Tallies tallies;
    /// These cannot be judged until the array's largest value is known.
    std::vector<Piece> unsettled;
  };

  [[nodiscard]] Description describe_expected(const std::string& path) const override;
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
  Golden golden_;
  ThreadPool workers_;
  std::uint64_t memory_bytes_;
  Illustrator illustrator_;
  Witness witness_;
  /// By field.
  std::unordered_map<std::string, Progress> progress_;
};

}  // namespace assay::capture
