#include "findings/rounding.hpp"

#include <cfloat>
#include <cmath>

#include "findings/cause_tests.hpp"

namespace assay::findings {
namespace {

/// Such as 9999, 1e30, netCDF's 9.97e36, or the largest float.
bool looks_like_a_sentinel(double magnitude) {
  const double digits = std::log10(magnitude);
  return magnitude >= 999 && (std::abs(digits - std::round(digits)) < 0.002 || magnitude > 1e308 ||
                              std::abs(magnitude / FLT_MAX - 1) < 1e-3);
}

double relative_error(const ObservedCell& cell) {
  return cell.error() / std::max(size_of(cell.reference), DBL_MIN);
}

/// With 8 or 11 bits, 16 ULP of the largest value can exceed most values. So the norm must be within a few
/// ULP, and so must the usual error beside its own value or a typical one, and it must favour neither sign.
bool is_narrow_rounding(const Observations& seen) {
  constexpr double kFewUlps = 4;
  const double allowed = kFewUlps * seen.context().epsilon;
  const auto own_size = [&](const ObservedCell& cell) {
    return std::max({size_of(cell.reference), seen.typical_magnitude(), DBL_MIN});
  };
  const auto error = [&](const ObservedCell& cell) { return cell.error() / own_size(cell); };
  const auto growth = [&](const ObservedCell& cell) {
    return (size_of(cell.candidate) - size_of(cell.reference)) / own_size(cell);
  };
  return seen.context().result.errors.value_or(Errors()).rel_l2 <= allowed &&
         seen.quantile_of(error, 0.9) <= 2 * allowed && seen.quantile_of(error, 0.5) <= allowed &&
         (seen.quantile_of(growth, 0.1) <= allowed / 4 && seen.quantile_of(growth, 0.9) >= -allowed / 4);
}

/// Cancellation leaves errors that are large beside values near 0. They are rounding only if other cells,
/// with larger values, show the errors that they came from.
bool is_wide_rounding(const Observations& seen) {
  const double epsilon = seen.context().epsilon;
  const double keeps_half_its_digits =
      seen.share_where([&](const ObservedCell& cell) { return relative_error(cell) <= std::sqrt(epsilon); });
  const bool has_usual_size = seen.largest_error() >= epsilon * seen.scale() / 64;
  return keeps_half_its_digits >= 0.5 ||
         (has_usual_size && (keeps_half_its_digits >= 0.1 || seen.largest_mismatch() < seen.largest_error()));
}

/// A front sends tiny changes ahead of itself, and a bug gets those wrong by a large share. Rounding is far
/// below the change wherever it exceeds a few ULP.
bool rivals_the_change(const Observations& seen) {
  const double few_ulps = kRoundingUlps * seen.context().epsilon * seen.scale();
  std::size_t above = 0;
  std::size_t rivals = 0;
  for (const ObservedCell& cell : seen.cells()) {
    if (cell.error() <= few_ulps) continue;
    ++above;
    rivals += cell.error() > 0.01 * cell.change() ? 1U : 0U;
  }
  return seen.has_previous() && 2 * rivals > above;
}

}  // namespace

bool is_scale_in_doubt(const Observations& seen) {
  const std::optional<Errors>& errors = seen.context().result.errors;
  return errors && looks_like_a_sentinel(seen.scale()) && errors->max_rel > 0.1L &&
         seen.largest_error() <= 1e-3 * seen.scale();
}

RoundingVerdict judge_rounding(const Observations& seen) {
  const FailureContext& context = seen.context();
  if (context.epsilon == 0 || seen.cells().empty() ||
      context.result.nonfinite_mismatches + context.result.fill_mismatches > 0 ||
      seen.largest_mismatch() > accumulated_rounding(context.epsilon) * seen.scale())
    return RoundingVerdict::TooLarge;
  if (is_scale_in_doubt(seen) ||
      !(is_narrow(context.epsilon) ? is_narrow_rounding(seen) : is_wide_rounding(seen)) ||
      rivals_the_change(seen))
    return RoundingVerdict::SmallOnlyInScale;
  const bool is_confined = seen.confinement() && seen.confinement()->share_of(context.shape) < 0.3;
  const auto is_far_below_the_change = [&](const ObservedCell& cell) {
    return cell.error() < std::sqrt(context.epsilon) * cell.change();
  };
  const bool follows_a_front =
      is_confined && seen.share_where(is_far_below_the_change) >= 0.75 && only_the_bands_changed(seen);
  return is_confined && !follows_a_front ? RoundingVerdict::Confined : RoundingVerdict::Rounding;
}

bool are_errors_small(const Observations& seen) {
  const FailureContext& context = seen.context();
  // That is 4e-10 in f64, safely below what a stray float leaves, and 7e-5 in f32.
  const double small = std::pow(context.epsilon, 0.6);
  return context.epsilon > 0 && !is_narrow(context.epsilon) && !seen.cells().empty() && !seen.confinement() &&
         context.result.nonfinite_mismatches + context.result.fill_mismatches == 0 &&
         seen.largest_error() <= small * seen.scale() &&
         seen.quantile_of(relative_error, 0.5) <= 100 * small && !rivals_the_change(seen);
}

}  // namespace assay::findings
