#pragma once

// A screen is a quick test, in the numbers' own width or in f32, that a pair passes and raises no maximum.
// All that such a pair adds to a summary is its squares. Any other pair goes to an exact kernel, so that
// counts, maxima and verdicts are those of the plain kernel. The SIMD and the device screens take their
// bounds from here.

#include <algorithm>
#include <cmath>
#include <limits>

#include "compare/kernel.hpp"

namespace assay {

/// With e = |c - r| and m = |r|, a pair is settled if e <= error, e <= relative * m and e <= floor + rtol *
/// m. The last two must be tested by the sign of a fused multiply-add.
template <class Real>
struct ScreenBounds {
  Real error = 0;
  Real relative = 0;
  Real floor = std::numeric_limits<Real>::max();
  Real rtol = 0;
  /// The most ULPs that are sure to pass.
  std::uint64_t ulps = UINT64_MAX;
};

[[nodiscard]] inline bool can_screen(const Numbers& reference, const Numbers& candidate,
                                     const Tolerance& tolerance) {
  return reference.format == candidate.format && !reference.complex && !candidate.complex &&
         !reference.ulp_grid && !candidate.ulp_grid && !tolerance.bits;
}

/// Whether squares of values up to this size can be added in `Sum`.
template <class Sum>
[[nodiscard]] bool has_safe_squares(double largest) {
  const double range = sizeof(Sum) == sizeof(float) ? 0x1p40 : kModulusRange;
  return largest == 0 || (largest <= range && largest >= 1 / range);
}

template <class Real>
[[nodiscard]] Real rounded_down(double value) {
  const auto near = static_cast<Real>(std::min<double>(value, std::numeric_limits<Real>::max()));
  return near > value ? std::nextafter(near, Real{0}) : near;
}

/// `seen` is of pairs that an exact kernel has summarised.
template <class Real>
[[nodiscard]] ScreenBounds<Real> screen_bounds(const NumberFormat& format, const Tolerance& tolerance,
                                               const Summary& seen) {
  // Floats that are within a factor of two of each other subtract exactly.
  constexpr double kClose = 0.49;
  const rule::ElementTest test = tolerance.for_kernels();
  const auto max_abs = static_cast<double>(seen.max_abs);
  const double max_rel = format.is_float() ? std::min(seen.max_rel, kClose) : seen.max_rel;
  ScreenBounds<Real> bounds{rounded_down<Real>(max_abs), rounded_down<Real>(max_rel)};
  // Narrow numbers often tie with the maximum. Their quotients lie over 2^-23 apart, so the next f32 admits
  // no other.
  const bool has_coarse_quotients = format.is_float() ? format.size == 2 && max_rel < kClose : max_abs <= 32;
  if (has_coarse_quotients && max_rel > 0)
    bounds.relative = std::nextafter(bounds.relative, std::numeric_limits<Real>::max());

  if (test.several_terms != 0) {
    const double share = std::min(seen.limit_used, 1.0) * (1 - 0x1p-20);
    bounds.floor = share > 0 ? rounded_down<Real>(share * test.floor) : 0;
    bounds.rtol = rounded_down<Real>(share * test.rtol);
  } else if (test.rtol > 0) {
    bounds.relative = std::min(bounds.relative, rounded_down<Real>(test.rtol));
  } else if (test.has_ulp != 0 && format.is_float()) {
    bounds.ulps = test.ulp;
  } else {
    bounds.error = std::min(
        bounds.error, rounded_down<Real>(test.has_ulp != 0 ? static_cast<double>(test.ulp) : test.floor));
  }
  return bounds;
}

}  // namespace assay
