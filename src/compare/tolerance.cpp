#include "compare/tolerance.hpp"

#include <cmath>
#include <limits>

#include "compare/element_rule.hpp"
#include "core/fail.hpp"

namespace assay {
namespace {

bool sets_an_element_limit(const Limits& limits) {
  return limits.atol || limits.rtol || limits.scaled || limits.ulp;
}

}  // namespace

bool sets_a_limit(const Limits& limits) {
  return sets_an_element_limit(limits) || limits.rel_l2 || limits.bits;
}

void validate_limit(std::string_view name, std::optional<double> limit) {
  if (limit && !(std::isfinite(*limit) && *limit >= 0)) {
    fail("{} must be a finite number that is not negative, but is {}", name, *limit);
  }
}

void validate(const Limits& limits) {
  validate_limit("atol", limits.atol);
  validate_limit("rtol", limits.rtol);
  validate_limit("scaled", limits.scaled);
  validate_limit("rel_l2", limits.rel_l2);
  // Distances in ULP saturate, and a limit must stay clear of that.
  if (limits.ulp.value_or(0) > std::numeric_limits<std::int64_t>::max()) fail("ulp must be below 2^63");
  if (limits.bits && (sets_an_element_limit(limits) || limits.rel_l2)) {
    fail("bits asks for equal bits, so it cannot go with another limit");
  }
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
  return rule::error_bound(static_cast<double>(floor), rtol, magnitude);
}

Tolerance tolerance_for(const Limits& limits, Quad largest_reference) {
  if (limits.rel_l2 && !sets_an_element_limit(limits)) return measuring_tolerance(limits);
  const Quad scaled = limits.scaled.value_or(0) > 0 ? *limits.scaled * largest_reference : 0;
  return {.floor = limits.atol.value_or(0) + scaled,
          .rtol = limits.rtol.value_or(0),
          .ulp = limits.ulp,
          .bits = limits.bits,
          .forbid_nan = limits.forbid_nan};
}

Tolerance measuring_tolerance(const Limits& limits) {
  return {.floor = std::numeric_limits<double>::infinity(), .forbid_nan = limits.forbid_nan};
}

}  // namespace assay
