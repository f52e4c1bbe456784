#pragma once

#include <cmath>
#include <vector>

#include "core/array.hpp"
#include "findings/batch.hpp"

// Reads a few small windows of a failed array, from which hypotheses are guessed, and has the robust
// statistics for that.
namespace assay::findings {

/// A few small boxes of two arrays. They suggest hypotheses, which the whole arrays must then bear out.
struct Sample {
  struct Window {
    Box box;
    Pair<std::vector<Number>> values;
  };

  struct Cell {
    Number reference;
    Number candidate;
    std::size_t window;
    /// Flat, within the window.
    std::size_t position;
  };

  std::vector<Window> windows;
  /// Some of each, spread over the windows. Those that pass are finite.
  std::vector<Cell> mismatches;
  std::vector<Cell> passes;
  /// The share of the windows' cells that are mismatches.
  double mismatch_share = 0;
  /// How far the reference's finite values typically lie from their middle.
  double spread = 0;
  /// The median magnitude of those that are not 0.
  double typical_magnitude = 0;
  /// Mismatches of the first window, with the bytes of the candidate reversed. Empty for single bytes.
  std::vector<Cell> swapped;
};

/// The first window lies around `focus`. The readers are those of the arrays.
[[nodiscard]] Sample take_sample(const Pair<const Array*>& arrays, const Pair<Reader*>& readers,
                                 const Tolerance& tolerance, const Shape& focus);

/// A norm that is cheap and cannot overflow.
[[nodiscard]] inline double size_of(Number value) { return std::abs(value.real()) + std::abs(value.imag()); }
[[nodiscard]] inline bool is_finite(Number value) { return std::isfinite(size_of(value)); }

/// The value that `share` of them lie below. There must be some.
[[nodiscard]] double quantile(std::vector<double> values, double share);
/// Of each part by itself.
[[nodiscard]] Number median(const std::vector<Number>& values);
/// The median distance from the median, among the values that differ from it.
[[nodiscard]] double spread_of(const std::vector<Number>& values);

/// How many of the finite values differ by more than a thousandth. Mirror images and the rows of a planar
/// flow repeat one value, and each repeat is no further evidence.
[[nodiscard]] std::size_t count_distinct(std::vector<double> values);

/// A hash, for choices that look random and can be repeated.
[[nodiscard]] constexpr std::uint64_t mix_bits(std::uint64_t number) {
  number = (number + 1) * 0x9e3779b97f4a7c15U;
  number = (number ^ number >> 29) * 0xd6e8feb86659fd93U;
  return number ^ number >> 32;
}

}  // namespace assay::findings
