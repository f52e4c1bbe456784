#pragma once

#include <array>
#include <limits>

#include "core/number.hpp"
#include "fingerprint/fingerprint.hpp"

// The running sums of a fingerprint. Floating-point addition depends on order, so each value is split into
// digits on a fixed grid and the digits are added as integers.

namespace assay::fingerprint {

__extension__ using I128 = __int128;

/// A sum of each digit of some numbers, from the highest down. Nothing is carried, so that digits can be
/// dropped later with the same result as if they had never been added.
template <std::size_t kCount>
struct Digits {
  std::array<I128, kCount> sums{};

  /// `number` is in units of the highest digit, and below the base in magnitude.
  template <class Real>
  [[nodiscard]] static std::array<std::int64_t, kCount> of(Real number) {
    std::array<std::int64_t, kCount> digits{};
    for (std::int64_t& digit : digits) {
      digit = static_cast<std::int64_t>(number);
      number = (number - static_cast<Real>(digit)) * ASSAY_DIGIT_BASE;
    }
    return digits;
  }

  template <class Integer>
  void add(const std::array<Integer, kCount>& digits, int sign = 1) {
    for (std::size_t i = 0; i < kCount; ++i) sums[i] += sign * digits[i];
  }
};

/// The level whose highest digit is the magnitude's own, which is finite and not 0.
[[nodiscard]] int level_of(Quad magnitude);
/// The highest digit of a level counts in units of 2 to this power.
[[nodiscard]] constexpr int unit_of(int level) { return ASSAY_DIGIT_BITS * level - ASSAY_DIGIT_BITS / 2; }

/// A `Part` while it is gathered. All its sums are of integers, so any disjoint sets of the values, merged in
/// any order, give the same bits.
struct Sums {
  struct Totals {
    Hash hash;
    SpecialValues marks;
    Quad min = std::numeric_limits<double>::infinity();
    Quad max = -std::numeric_limits<double>::infinity();
    /// That of the largest value. It means nothing while there are no slots.
    int level = 0;
    Digits<ASSAY_SQUARE_DIGITS> squares;
  };

  Totals totals;
  /// If not 0, the part has only so many values, and each has a slot of its own.
  std::size_t listed = 0;
  /// Empty until a float that is not 0 is added.
  std::vector<Digits<ASSAY_DIGITS>> slots;

  /// Makes room for values of this level, and drops the digits that are then too low.
  void reach(int level);
  /// Sketches one value, given in units of the level, which it must not exceed.
  template <class Real>
  void add(u64 index, Real value);
  void widen(Quad min, Quad max);
  void merge(Sums other);

  /// Rounds the sums into `part`, whose form and member stay as they are.
  void fill_in(Part& part) const;
};

}  // namespace assay::fingerprint
