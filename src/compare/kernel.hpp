#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "compare/element_rule.hpp"
#include "compare/summary.hpp"
#include "compare/tolerance.hpp"
#include "core/number.hpp"

// The kernels that compare two arrays of numbers: a scalar one that is the definition, and a SIMD one that is
// tested against it.
namespace assay {

/// One side's numbers: dense, little-endian and aligned. A complex number is its real part, then its other.
struct Numbers {
  NumberFormat format;
  bool complex = false;
  const std::byte* data = nullptr;
  /// As in `Coding`.
  std::optional<FloatGrid> ulp_grid = std::nullopt;

  [[nodiscard]] std::size_t element_bytes() const {
    return complex ? std::size_t{2} * format.size : format.size;
  }
  [[nodiscard]] Numbers from(std::size_t index) const {
    return {format, complex, data + index * element_bytes(), ulp_grid};
  }
};

/// The grid that ULPs are counted on: that of the narrower float. At least one format must be a float.
[[nodiscard]] FloatGrid narrower_grid(const NumberFormat& first, const NumberFormat& second);
/// The same, for numbers that may have a `ulp_grid`. Their data is not read.
[[nodiscard]] FloatGrid ulp_grid_of(const Numbers& first, const Numbers& second);

inline constexpr double kModulusRange = ASSAY_MODULUS_RANGE;
inline constexpr double kModulusShift = ASSAY_MODULUS_SHIFT;

/// The power of two that makes values up to `largest` safe to square and add in double.
[[nodiscard]] inline double safe_scale(double largest) {
  if (largest > kModulusRange) return 1 / kModulusShift;
  return largest > 0 && largest < 1 / kModulusRange ? kModulusShift : 1;
}

struct ElementResults;

namespace plain {

/// The reference kernel: one element at a time, for any formats. The worst index counts from `data`.
[[nodiscard]] Summary summarize(const Numbers& reference, const Numbers& candidate, std::size_t count,
                                const Tolerance& tolerance);

/// Sets all of `results` but its gaps, for the first `count` elements.
void compare_each(const Numbers& reference, const Numbers& candidate, std::size_t count,
                  const Tolerance& tolerance, ElementResults& results);

}  // namespace plain

namespace simd {

/// Returns what `plain::summarize` does, and leaves uncommon formats and extreme values to it.
[[nodiscard]] Summary summarize(const Numbers& reference, const Numbers& candidate, std::size_t count,
                                const Tolerance& tolerance);

/// The same, but every pair is widened to double and measured. `summarize` gives it what its screen leaves.
[[nodiscard]] Summary summarize_unscreened(const Numbers& reference, const Numbers& candidate,
                                           std::size_t count, const Tolerance& tolerance);

/// Likewise for `plain::compare_each`.
void compare_each(const Numbers& reference, const Numbers& candidate, std::size_t count,
                  const Tolerance& tolerance, ElementResults& results);

/// The instruction set that `summarize` uses now, such as "AVX2".
[[nodiscard]] std::string instruction_set();

/// Highway's bits for the instruction sets that are built in and that this processor has.
[[nodiscard]] std::vector<std::int64_t> usable_targets();

}  // namespace simd
}  // namespace assay
