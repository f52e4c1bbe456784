#pragma once

#include <bit>
#include <vector>

#include "blocks/plan.hpp"
#include "compare/decoder.hpp"

// Gives each pair of elements the error and severity by which a heat map colours it.
namespace assay::heatmaps {

/// Stands for a fill value or a hole among doubles: a NaN that arithmetic does not make.
inline constexpr std::uint64_t kGapBits = 0x7ffc'a55a'7000'0001;

[[nodiscard]] inline bool is_gap(double value) { return std::bit_cast<std::uint64_t>(value) == kGapBits; }

/// How one pair of values fares.
struct ElementScore {
  /// `Unseen` is for elements whose candidate is not at hand.
  enum class Level : std::uint8_t { Unseen, Equal, Passing, Failing, Unmatched };

  Level level = Level::Equal;
  double error = 0;
  double magnitude = 0;
  /// Of the limit. Infinite where that is 0.
  double share = 0;
  /// As `WorstElement::score`.
  double score = 0;
};

/// Scores pairs one by one, with the verdicts that the kernels give. One for each thread.
class ElementScorer {
 public:
  /// The types must outlive it.
  ElementScorer(const Pair<const DataType*>& types, const Tolerance& tolerance);

  /// False, and `scores` is not set, if all are finite, real and equal.
  [[nodiscard]] bool score(const Pair<const std::byte*>& data, const Pair<std::size_t>& strides,
                           std::size_t count);

  [[nodiscard]] const std::vector<ElementScore>& scores() const { return scores_; }
  /// Real parts, rounded.
  [[nodiscard]] const std::vector<double>& values(std::size_t side) const { return real_[side]; }

 private:
  [[nodiscard]] ElementScore score_one(std::size_t i);
  [[nodiscard]] ElementScore by_rule(double error, double magnitude, std::uint64_t ulps) const;
  [[nodiscard]] ElementScore by_kernel(std::size_t i) const;
  [[nodiscard]] bool gaps_match(std::size_t i);
  [[nodiscard]] bool have_equal_bytes(std::size_t i) const;

  Pair<const DataType*> types_;
  Tolerance tolerance_;
  double floor_;
  bool complex_;
  /// Doubles hold both sides' values exactly if they are below this.
  double exact_below_;
  /// Whether ULPs are those of float or double.
  bool native_grid_;

  Pair<const std::byte*> data_{};
  Pair<std::size_t> strides_{};
  Pair<Decoder> decoders_;
  Pair<Decoder> gap_decoders_;
  Pair<std::vector<double>> real_;
  Pair<std::vector<double>> imaginary_;
  std::vector<ElementScore> scores_;
};

}  // namespace assay::heatmaps
