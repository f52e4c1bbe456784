#pragma once

// The tolerances of a comparison.

#include <cstdint>
#include <optional>

namespace assay {

/// How many of an array's finite floating-point values may exceed the tolerance, as long as they are under
/// half of them. At most one of the two is above 0.
struct Outliers {
  std::uint64_t count = 0;
  /// Of those values, rounded down.
  double percent = 0;
};

/// How far a candidate value c may be from its reference r. With no tolerance set, they must be equal.
///
/// An element passes when |c - r| <= atol + rtol |r| + scaled max|r|, or when it is within `ulp`.
/// Only `atol` loosens integers, and no tolerance excuses a non-finite value against a different one.
struct Limits {
  /// The absolute error allowed.
  std::optional<double> atol = std::nullopt;
  /// The error allowed, relative to each reference value.
  std::optional<double> rtol = std::nullopt;
  /// The error allowed, relative to the largest finite magnitude in the reference.
  std::optional<double> scaled = std::nullopt;
  /// Representable values between c and r, counted in the narrower type.
  std::optional<std::uint64_t> ulp = std::nullopt;
  /// ||c - r|| <= rel_l2 ||r|| over the array. Alone, it replaces the element test for finite values.
  std::optional<double> rel_l2 = std::nullopt;
  /// The bits must be equal, so -0 and NaN payloads count. It excludes the tolerances above.
  bool bits = false;
  /// Any NaN fails, even against a NaN.
  bool forbid_nan = false;
  /// A changed element type is no failure by itself: the values decide.
  bool allow_type_change = false;
  /// They do not loosen `rel_l2`, and a fingerprint excuses none.
  Outliers outliers = {};
};

}  // namespace assay
