#pragma once

#include <bit>
#include <cmath>
#include <memory>
#include <vector>

#include "blocks/plan.hpp"
#include "compare/element_results.hpp"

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

/// Turns the kernels' results for a batch of pairs into scores. Each thread needs its own.
class ElementScorer {
 public:
  /// The types must outlive it.
  ElementScorer(const Pair<const DataType*>& types, const Tolerance& tolerance);

  /// Takes up to `ElementResults::kMaxCount` pairs.
  void score(const Pair<const std::byte*>& data, const Pair<std::size_t>& strides, std::size_t count);

  [[nodiscard]] ElementScore operator[](std::size_t i) const {
    using Level = ElementScore::Level;
    const double error = results_->errors[i];
    const double magnitude = results_->magnitudes[i];
    if (std::isinf(error)) return {Level::Unmatched};
    if (ElementResults::is_set(results_->mismatches, i))
      return {Level::Failing, error, magnitude, results_->limit_shares[i], results_->scores[i]};
    if (error > 0) return {Level::Passing, error, magnitude, results_->limit_shares[i], error};
    return {.magnitude = magnitude};
  }
  /// Real parts, rounded.
  [[nodiscard]] const std::vector<double>& values(std::size_t side) const { return real_[side]; }

 private:
  Pair<const DataType*> types_;
  Tolerance tolerance_;
  Pair<Decoder> decoders_;
  Pair<std::vector<double>> real_;
  std::unique_ptr<ElementResults> results_ = std::make_unique_for_overwrite<ElementResults>();
};

}  // namespace assay::heatmaps
