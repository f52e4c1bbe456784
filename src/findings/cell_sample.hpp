#pragma once

#include <algorithm>
#include <vector>

#include "findings/lanes.hpp"

// A uniform sample of the mismatches, with their values. Causes are tested on it after the pass, when the
// candidate may be gone. Each cell draws a random level, and a sample keeps the cells at or above a level
// that depends on the count alone. So samples of disjoint parts merge into a uniform sample of the whole.
namespace assay::findings {

struct SampledCell {
  /// Flat, in the whole array.
  std::uint64_t index = 0;
  Number reference;
  Number candidate;
  /// At least n for one cell in 2^n.
  std::uint8_t level = 0;
};

struct CellSample {
  /// Of all the mismatches that the sample stands for.
  std::uint64_t count = 0;
  std::vector<SampledCell> cells;

  void merge(const CellSample& other);
};

/// The level that leaves 64 to 128 of so many cells, or all of them if there are fewer.
[[nodiscard]] int sample_level_for(std::uint64_t count);

/// The levels of 64 cells in a row, drawn from one random word.
class SampleLevels {
 public:
  explicit SampleLevels(std::uint64_t random) : random_(random) {}

  /// A bit for each cell of at least this level.
  [[nodiscard]] std::uint64_t at_least(int level) const {
    if (level > kLevelsInAWord + std::countl_zero(random_)) return 0;
    const std::uint64_t spaced =
        ~std::uint64_t{0} / low_bits(std::uint64_t{1} << std::min(level, kLevelsInAWord));
    return std::rotl(spaced, static_cast<int>(random_ % 64));
  }

  [[nodiscard]] std::uint8_t of(int cell) const {
    const std::uint64_t distance = (static_cast<std::uint64_t>(cell) - random_) % 64;
    return static_cast<std::uint8_t>(distance != 0 ? std::countr_zero(distance)
                                                   : kLevelsInAWord + std::countl_zero(random_));
  }

 private:
  /// Up to this level, a word keeps every 2^level-th of its cells. Above it, whole words are left out.
  static constexpr int kLevelsInAWord = 6;

  std::uint64_t random_;
};

}  // namespace assay::findings
