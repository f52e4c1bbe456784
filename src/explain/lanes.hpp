#pragma once

#include <array>
#include <bit>
#include <complex>
#include <cstddef>
#include <cstdint>

#include "core/number.hpp"

// Vector loops over a tile of doubles. Every `count` is a multiple of 64.
namespace assay::explain {

inline constexpr std::size_t kTileCells = 1024;

using Number = std::complex<double>;

[[nodiscard]] constexpr std::uint64_t low_bits(std::uint64_t count) {
  return count >= 64 ? ~std::uint64_t{0} : (std::uint64_t{1} << count) - 1;
}

/// A flag for each cell of a tile.
struct Bits {
  std::array<std::uint64_t, kTileCells / 64> words{};

  [[nodiscard]] static Bits first(std::size_t count) {
    Bits bits;
    for (std::size_t i = 0; i < count / 64; ++i) bits.words[i] = ~std::uint64_t{0};
    if (count % 64 != 0) bits.words[count / 64] = low_bits(count % 64);
    return bits;
  }
  [[nodiscard]] bool operator[](std::size_t i) const { return (words[i / 64] >> i % 64 & 1) != 0; }
  void set(std::size_t i) { words[i / 64] |= std::uint64_t{1} << i % 64; }
  [[nodiscard]] bool any() const { return words != Bits().words; }
  [[nodiscard]] std::uint64_t count() const;

  friend Bits operator&(Bits first, const Bits& second) {
    for (std::size_t i = 0; i < first.words.size(); ++i) first.words[i] &= second.words[i];
    return first;
  }
  friend Bits operator-(Bits first, const Bits& second) {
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
struct Planes {
  const double* real = nullptr;
  const double* imaginary = nullptr;

  [[nodiscard]] Number operator[](std::size_t i) const {
    return {real[i], imaginary != nullptr ? imaginary[i] : 0};
  }
};

/// A bound of `floor + slope * magnitude`.
struct Bound {
  double floor = 0;
  double slope = 0;
};

namespace lanes {

/// |second - first|, which is 0 between equal non-finite values and infinite between others.
void errors(Planes first, Planes second, bool nan_differs, std::size_t count, double* out);
/// |second - (factor * first + offset)|, or 0 where that is NaN.
void residuals(Planes first, Planes second, Number factor, Number offset, std::size_t count, double* out);
/// 0 for values that are not finite.
void magnitudes(Planes values, std::size_t count, double* out);

[[nodiscard]] Bits above(const double* values, Bound bound, const double* magnitudes, std::size_t count);
[[nodiscard]] Bits above(const double* values, double bound, std::size_t count);
[[nodiscard]] Bits zeros(Planes values, std::size_t count);
/// The values that have at most so many significant bits.
[[nodiscard]] Bits coarse(Planes values, int digits, std::size_t count);
/// The finite pairs that are at most `steps` apart on the grid.
[[nodiscard]] Bits near(Planes first, Planes second, FloatGrid grid, std::uint64_t steps, std::size_t count);

/// Over the chosen values, which are not negative.
[[nodiscard]] double largest(const double* values, const Bits& chosen);
/// Does not depend on the order, and adds up over parts.
[[nodiscard]] std::uint64_t hash(Planes values, std::size_t count);

}  // namespace lanes
}  // namespace assay::explain
