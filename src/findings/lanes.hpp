#pragma once

#include <array>
#include <bit>
#include <complex>
#include <cstddef>
#include <cstdint>

#include "compare/element_results.hpp"

// The vector loops behind findings. Each works on one batch of doubles, and every `count` is a multiple of
// 64.
namespace assay::findings {

inline constexpr std::size_t kBatchCells = ElementResults::kMaxCount;

using Number = std::complex<double>;

[[nodiscard]] constexpr std::uint64_t low_bits(std::uint64_t count) {
  return count >= 64 ? ~std::uint64_t{0} : (std::uint64_t{1} << count) - 1;
}

/// A flag for each cell of a batch.
struct CellFlags {
  ElementResults::Flags words{};

  [[nodiscard]] static CellFlags first(std::size_t count) {
    CellFlags bits;
    for (std::size_t i = 0; i < count / 64; ++i) bits.words[i] = ~std::uint64_t{0};
    if (count % 64 != 0) bits.words[count / 64] = low_bits(count % 64);
    return bits;
  }
  [[nodiscard]] bool operator[](std::size_t i) const { return (words[i / 64] >> i % 64 & 1) != 0; }
  void set(std::size_t i) { words[i / 64] |= std::uint64_t{1} << i % 64; }
  [[nodiscard]] bool any() const { return words != CellFlags().words; }
  [[nodiscard]] std::uint64_t count() const;
  /// There must be one.
  [[nodiscard]] std::size_t first_set() const {
    std::size_t word = 0;
    while (words[word] == 0) ++word;
    return 64 * word + static_cast<std::size_t>(std::countr_zero(words[word]));
  }

  friend CellFlags operator&(CellFlags first, const CellFlags& second) {
    for (std::size_t i = 0; i < first.words.size(); ++i) first.words[i] &= second.words[i];
    return first;
  }
  friend CellFlags operator-(CellFlags first, const CellFlags& second) {
    for (std::size_t i = 0; i < first.words.size(); ++i) first.words[i] &= ~second.words[i];
    return first;
  }

  template <class Visit>
  void for_each(Visit visit) const {
    for (std::size_t i = 0; i < words.size(); ++i) {
      for (std::uint64_t word = words[i]; word != 0; word &= word - 1)
        visit(64 * i + static_cast<std::size_t>(std::countr_zero(word)));
    }
  }
};

/// The parts of some numbers. `imaginary` is null for real ones, and then for both sides.
struct NumberParts {
  const double* real = nullptr;
  const double* imaginary = nullptr;

  [[nodiscard]] Number operator[](std::size_t i) const {
    return {real[i], imaginary != nullptr ? imaginary[i] : 0};
  }
};

/// How far a value may miss a fitted relation: by `floor + slope * magnitude`.
struct Slack {
  double floor = 0;
  double slope = 0;
};

namespace lanes {

/// |second - (factor * first + offset)|, or 0 where that is NaN.
void residuals(NumberParts first, NumberParts second, Number factor, Number offset, std::size_t count,
               double* out);

[[nodiscard]] CellFlags above(const double* values, Slack bound, const double* magnitudes, std::size_t count);
[[nodiscard]] CellFlags above(const double* values, double bound, std::size_t count);
[[nodiscard]] CellFlags finite(NumberParts values, std::size_t count);
[[nodiscard]] CellFlags zeros(NumberParts values, std::size_t count);
/// The values that have at most so many significant bits.
[[nodiscard]] CellFlags coarse(NumberParts values, int digits, std::size_t count);

/// Over the chosen values, which are not negative.
[[nodiscard]] double largest(const double* values, const CellFlags& chosen);
/// Does not depend on the order, and adds up over parts.
[[nodiscard]] std::uint64_t hash(NumberParts values, std::size_t count);

}  // namespace lanes
}  // namespace assay::findings
