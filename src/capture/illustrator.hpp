#pragma once

#include <assay/diff.hpp>
#include <span>
#include <unordered_map>

#include "capture/claims.hpp"
#include "capture/stage.hpp"
#include "engine/value_comparison.hpp"
#include "golden/golden.hpp"
#include "heatmaps/builder.hpp"

namespace assay::capture {

/// Gives pictures to each field's first failure, and while there is room to its 2nd, 4th, 8th and so on. The
/// pieces that fail are kept until the end of their step, and the rest is painted from the golden. What goes
/// wrong here costs a picture, and no more.
class Illustrator {
 public:
  /// The ranks and the golden must outlive it. It passes over arrays of more than `max_pictured` elements.
  Illustrator(const Ranks& ranks, const Golden& golden, const DiffOptions& options,
              std::uint64_t max_pictured);

  /// `values` has compared this piece, and no other. With no stage, the piece lasts to the end of the step.
  void note(const Claim& claim, const Piece& piece, const ValueComparison& values, Stage* stage);

  /// Collective. On rank 0, `entries` are those of the step.
  void end_step(StepNumber step, const std::vector<Claim>& claims, const Resources& resources,
                std::span<ArrayReport> entries);

 private:
  /// Rank 0's word on an entry that fails.
  struct Commission {
    std::size_t claim;
    std::size_t entry;
    HeatMapRequest motif;
    /// The rank whose copy of a whole array is shown.
    unsigned rank;
    /// What the candidate was divided by.
    std::complex<double> factor;
  };

  struct Kept {
    std::vector<Piece> pieces;
    bool incomplete = false;
  };

  [[nodiscard]] bool wants(const Claim& claim) const;
  [[nodiscard]] std::vector<Commission> commissions(const std::vector<Claim>& claims,
                                                    std::span<const ArrayReport> entries) const;
  [[nodiscard]] std::shared_ptr<Pictures> paint(StepNumber step, const Claim& claim,
                                                const Commission& commission, const Resources& resources);

  const Ranks& ranks_;
  const Golden& golden_;
  std::uint64_t memory_bytes_;
  std::uint64_t max_pictured_;
  /// These three are the same on every rank.
  unsigned room_;
  unsigned room_for_repeats_;
  std::unordered_map<std::string, std::uint64_t> failures_;
  std::unordered_map<std::string, Kept> kept_;
};

}  // namespace assay::capture
