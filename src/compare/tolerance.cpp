#include "compare/tolerance.hpp"

#include <charconv>
#include <cmath>
#include <limits>

#include "core/fail.hpp"
#include "core/limit_keys.hpp"

namespace assay {

bool sets_an_element_limit(const Limits& limits) {
  int count = 0;
  for_each_limit(limits, [&](std::string_view /*key*/, const auto& limit) { count += limit ? 1 : 0; });
  return count > (limits.rel_l2 ? 1 : 0);
}

bool has_only_a_norm(const Limits& limits) { return limits.rel_l2 && !sets_an_element_limit(limits); }

bool sets_a_limit(const Limits& limits) {
  return sets_an_element_limit(limits) || limits.rel_l2 || limits.bits;
}

void validate_limit(std::string_view name, std::optional<double> limit) {
  if (limit && !(std::isfinite(*limit) && *limit >= 0)) {
    fail("{} must be a finite number that is not negative, but is {}", name, *limit);
  }
}

void validate(const Limits& limits) {
  for_each_limit(limits, [](std::string_view key, const auto& limit) {
    if (limit) validate_limit(key, static_cast<double>(*limit));
  });
  if (const double percent = limits.outliers.percent; !(percent >= 0 && percent < 50))
    fail("outliers must be under half of the values, but {}% is asked for", percent);
  if (limits.outliers.count > 0 && limits.outliers.percent > 0)
    fail("outliers takes a count or a share, not both");
  // Distances in ULP saturate, and a limit must stay clear of that.
  if (limits.ulp.value_or(0) > std::numeric_limits<std::int64_t>::max()) fail("ulp must be below 2^63");
  if (limits.bits && (sets_an_element_limit(limits) || limits.rel_l2)) {
    fail("bits asks for equal bits, so it cannot go with another tolerance");
  }
}

Outliers parse_outliers(std::string_view text) {
  Outliers outliers;
  const bool is_share = text.ends_with('%');
  const char* end = text.data() + text.size() - (is_share ? 1 : 0);
  const std::from_chars_result result = is_share ? std::from_chars(text.data(), end, outliers.percent)
                                                 : std::from_chars(text.data(), end, outliers.count);
  if (result.ec != std::errc() || result.ptr != end)
    fail(R"(outliers must be a count such as 3, or a share such as 0.1%, and not "{}")", text);
  validate({.outliers = outliers});
  return outliers;
}

std::uint64_t outliers_allowed(const Outliers& outliers, std::uint64_t finite) {
  // The nudge keeps 0.3% of 1,000 at 3, though the double nearest to 0.3 lies below it.
  const long double share = outliers.percent * (1 + 0x1p-52L) * static_cast<long double>(finite) / 100;
  const std::uint64_t under_half = finite == 0 ? 0 : (finite - 1) / 2;
  return std::min(std::max(outliers.count, static_cast<std::uint64_t>(share)), under_half);
}

Limits limits_for_integers(const Limits& limits) {
  return {.atol = limits.atol,
          .rel_l2 = limits.atol ? limits.rel_l2 : std::nullopt,
          .bits = limits.bits,
          .forbid_nan = limits.forbid_nan,
          .allow_type_change = limits.allow_type_change};
}

Limits limits_for_attributes(const Limits& limits) {
  return {.rtol = limits.rtol, .ulp = limits.ulp, .allow_type_change = limits.allow_type_change};
}

double Tolerance::bound_at(double magnitude) const {
  const rule::ElementTest test = for_kernels();
  return rule::error_bound(&test, test.floor, magnitude);
}

Tolerance tolerance_for(const Limits& limits, Quad largest_reference) {
  if (has_only_a_norm(limits)) return measuring_tolerance(limits);
  const Quad scaled = limits.scaled.value_or(0) > 0 ? *limits.scaled * largest_reference : 0;
  return {.floor = limits.atol.value_or(0) + scaled,
          .rtol = limits.rtol.value_or(0),
          .ulp = limits.ulp,
          .bits = limits.bits,
          .forbid_nan = limits.forbid_nan,
          .counts_finite = allows_outliers(limits),
          .has_rough_norms = !limits.rel_l2};
}

Tolerance measuring_tolerance(const Limits& limits) {
  return {.floor = std::numeric_limits<double>::infinity(),
          .forbid_nan = limits.forbid_nan,
          .counts_finite = allows_outliers(limits)};
}

}  // namespace assay
