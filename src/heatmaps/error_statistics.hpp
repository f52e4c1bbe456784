#pragma once

#include <array>
#include <limits>

#include "core/pictures.hpp"
#include "heatmaps/element_scorer.hpp"

// The histogram and the worst values that go with a heat map. Both merge in any order, and are sent between
// ranks as bytes.
namespace assay::heatmaps {

/// Counts errors by their binary exponent.
class SizeCounts {
 public:
  /// `size` is the error, or its share of the limit.
  void add(ElementScore::Level level, double size, std::uint64_t copies) {
    if (level == ElementScore::Level::Equal) {
      equal_ += copies;
    } else if (level == ElementScore::Level::Unmatched) {
      unmatched_ += copies;
    } else {
      // A power of two belongs to the bin below it, since an error at its limit passes.
      const std::uint64_t bin = (std::bit_cast<std::uint64_t>(size) - 1) >> 52;
      const bool fails = level == ElementScore::Level::Failing;
      if (size > 0 && size <= std::numeric_limits<double>::max()) {
        (fails ? failing_ : passing_)[bin] += copies;
      } else {
        (fails ? unsized_ : equal_) += copies;
      }
    }
  }
  void merge(const SizeCounts& other);
  /// Those of `total` that were never added are unseen.
  [[nodiscard]] ErrorHistogram histogram(bool of_limit, std::uint64_t total) const;

 private:
  using Bins = std::array<std::uint64_t, 2047>;

  Bins passing_{};
  Bins failing_{};
  std::uint64_t equal_ = 0;
  std::uint64_t unsized_ = 0;
  std::uint64_t unmatched_ = 0;
};

/// One of the worst values, as it is stored.
struct WorstValue {
  static constexpr std::size_t kMaxBytes = 48;

  ElementScore scored;
  std::uint64_t index = 0;
  /// Among the values of its element.
  std::size_t item = 0;
  Pair<std::array<std::byte, kMaxBytes>> bytes{};

  [[nodiscard]] bool beats(const WorstValue& other) const {
    if (scored.level != other.scored.level) return scored.level > other.scored.level;
    if (scored.score != other.scored.score) return scored.score > other.scored.score;
    return index != other.index ? index < other.index : item < other.item;
  }
};

/// The worst first. Places that are not taken have the level `Equal`.
class WorstValues {
 public:
  /// A quick test, which lets ties through.
  [[nodiscard]] bool might_take(const ElementScore& scored) const {
    const ElementScore& least = all_.back().scored;
    return scored.level > ElementScore::Level::Equal &&
           (scored.level > least.level || (scored.level == least.level && scored.score >= least.score));
  }
  [[nodiscard]] bool takes(const WorstValue& value) const { return value.beats(all_.back()); }
  void offer(const WorstValue& value);
  [[nodiscard]] const auto& all() const { return all_; }

 private:
  std::array<WorstValue, 8> all_{};
};

}  // namespace assay::heatmaps
