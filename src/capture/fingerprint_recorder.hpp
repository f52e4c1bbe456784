#pragma once

#include "capture/recording.hpp"
#include "capture/step_sums.hpp"
#include "fingerprint/tree.hpp"

namespace assay::capture {

/// Writes the fingerprint that the run's golden would have. Rank 0 holds it until the run ends.
class FingerprintRecorder : public Recording {
 public:
  /// Collective. It is written to `path`, and errors call it `name`.
  FingerprintRecorder(const std::string& path, const std::string& name, const Ranks& ranks,
                      const DiffOptions& options);

  void add(StepNumber step, const Claim& claim, const Piece& piece, Stage& stage) override;
  [[nodiscard]] std::uint64_t hash_of_copy(const Claim& claim, const Piece& piece) const override;
  void write(StepNumber step, const Claim& claim, const StagedRows& rows) override;
  void end_step() override { sums_.clear(); }
  [[nodiscard]] std::unique_ptr<NewFile> finish(bool partial) override;

 private:
  void insert(const std::string& path, fingerprint::Fingerprint values);

  const Ranks& ranks_;
  StepSums sums_;
  std::unique_ptr<NewFile> file_;
  fingerprint::Tree tree_{1};
};

}  // namespace assay::capture
