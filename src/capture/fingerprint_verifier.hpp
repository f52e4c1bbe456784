#pragma once

#include "capture/step_sums.hpp"
#include "capture/verification.hpp"

namespace assay::capture {

/// Sums each piece as it comes, and after each step compares the ranks' sums with a fingerprint.
class FingerprintVerifier : public Verification {
 public:
  /// Collective. Only rank 0 reads the file.
  FingerprintVerifier(const std::string& path, const Ranks& ranks, Selection& selection,
                      const DiffOptions& options);

  void add(StepNumber step, const Claim& claim, const Policy& policy, const Piece& piece,
           Stage& stage) override;
  void end_step(StepNumber step, const std::vector<Claim>& claims, Report& report) override;
  [[nodiscard]] ArrayReport entry_so_far(StepNumber step, const Claim& claim) override;

 private:
  [[nodiscard]] Description describe_expected(const std::string& path) const override;
  /// Without `sums`, the values are not judged.
  [[nodiscard]] ArrayReport entry_for(StepNumber step, const Claim& claim, const ArraySums* sums);
  void refuse_rules(StepNumber step, const Claim& claim) const;

  const Ranks& ranks_;
  StepSums sums_;
  /// By path. A mask is an entry of its own.
  std::map<std::string, fingerprint::Fingerprint> expected_;
};

/// Throws unless the fingerprint at `path` is whole, is that of a golden, and can serve these flags.
void check_fingerprint(const std::string& path, bool keep, bool check_copies);

}  // namespace assay::capture
