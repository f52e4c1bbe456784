#pragma once

#include <assay/limits.hpp>
#include <cstdint>
#include <optional>
#include <string_view>

#include "compare/element_rule.hpp"
#include "core/number.hpp"

// From the `Limits` that a user gives to the `Tolerance` of one array. Everything that asks what a limit
// means asks here.
namespace assay {

[[nodiscard]] bool sets_a_limit(const Limits& limits);
/// Whether a limit applies to each element, and not only to the norm.
[[nodiscard]] bool sets_an_element_limit(const Limits& limits);
[[nodiscard]] bool has_only_a_norm(const Limits& limits);

/// Throws if it is negative or not finite.
void validate_limit(std::string_view name, std::optional<double> limit);

/// Throws unless each limit is valid, and `bits` stands alone.
void validate(const Limits& limits);

[[nodiscard]] inline bool allows_outliers(const Limits& limits) {
  return limits.outliers.count > 0 || limits.outliers.percent > 0;
}

/// From "3" or "0.1%". Throws on anything else.
[[nodiscard]] Outliers parse_outliers(std::string_view text);

/// How many may exceed their limit, among so many finite values.
[[nodiscard]] std::uint64_t outliers_allowed(const Outliers& outliers, std::uint64_t finite);

/// What remains of `limits` for integers: only `atol` loosens them.
[[nodiscard]] Limits limits_for_integers(const Limits& limits);

/// What remains of an array's or group's limits for its attributes.
[[nodiscard]] Limits limits_for_attributes(const Limits& limits);

/// The test of one element: error <= floor + rtol |r|, or it is within `ulp`.
struct Tolerance {
  /// Infinite where finite values are not tested one by one.
  Quad floor = 0;
  double rtol = 0;
  std::optional<std::uint64_t> ulp = std::nullopt;
  bool bits = false;
  bool forbid_nan = false;
  /// Whether `Summary::finite` is needed.
  bool counts_finite = false;
  /// Whether no verdict rests on the norms, so that a screen may add squares in f32, to about six digits.
  bool has_rough_norms = false;

  /// The largest error that passes at a reference of this magnitude, leaving `ulp` aside.
  [[nodiscard]] double bound_at(double magnitude) const;
  [[nodiscard]] bool has_bound() const { return floor > 0 || rtol > 0; }
  /// With several terms, the share of the limit that was used cannot be told from the largest errors.
  [[nodiscard]] bool has_several_terms() const {
    return static_cast<int>(floor > 0) + static_cast<int>(rtol > 0) + static_cast<int>(ulp.has_value()) > 1;
  }
  /// The same test as plain numbers, which the scalar, SIMD and device kernels all read.
  [[nodiscard]] rule::ElementTest for_kernels() const {
    const auto word = [](bool flag) { return std::uint64_t{flag ? 1U : 0U}; };
    return {.floor = static_cast<double>(floor),
            .rtol = rtol,
            .has_ulp = word(ulp.has_value()),
            .ulp = ulp.value_or(0),
            .only_ulp = word(ulp && !has_bound()),
            .several_terms = word(has_several_terms()),
            .bits = word(bits),
            .forbid_nan = word(forbid_nan)};
  }
};

/// `largest_reference` is the array's largest finite |r|, which `scaled` multiplies.
[[nodiscard]] Tolerance tolerance_for(const Limits& limits, Quad largest_reference);

/// Passes every finite pair: for measuring an array before its scale is known.
[[nodiscard]] Tolerance measuring_tolerance(const Limits& limits);

}  // namespace assay
