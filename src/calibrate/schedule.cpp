#include "calibrate/schedule.hpp"

#include <algorithm>
#include <array>
#include <cfloat>
#include <charconv>
#include <cmath>

#include "core/fail.hpp"
#include "core/text.hpp"
#include "engine/weak_passes.hpp"

namespace assay::calibrate {
namespace {

/// A band ends before its error has grown by more than this.
constexpr long double kGrowthInBand = 10;
/// A kind gives way to one that asks less of the field's shape only if that is so much tighter.
constexpr long double kPreference = 4;
/// Errors up to this are rounding, which runs can escape by chance.
constexpr long double kRoundingUlps = 16;
/// `ulp` is taken up to this even where `rtol` does not fit, as among subnormal values.
constexpr long double kLastPlaceUlps = 4;

constexpr long double kFingerprintResolution = 3e-15L;

long double minimum_of(const Sample& sample, LimitKind kind) {
  const MinimumLimits& minimum = sample.noise.minimum;
  return std::array{minimum.atol, minimum.rtol, minimum.scaled, minimum.ulp, minimum.rel_l2}.at(
      static_cast<std::size_t>(kind));
}

/// The least number of two digits that is not below `value`. Infinite past a double's range.
double rounded_up(long double value) {
  if (!(value < DBL_MAX / 2)) return HUGE_VAL;
  value = std::max<long double>(value, DBL_MIN);
  const auto exponent = static_cast<int>(std::floor(std::log10(value))) - 1;
  for (auto digits = static_cast<int>(value / std::pow(10.0L, exponent));; ++digits) {
    const std::string text = fmt::format("{}e{}", digits, exponent);
    double limit = 0;
    std::from_chars(text.data(), text.data() + text.size(), limit);
    if (limit >= value) return limit;
  }
}

double limit_for(long double need, LimitKind kind, double margin) {
  if (need == 0) return 0;
  if (kind == LimitKind::Ulp) return static_cast<double>(std::ceil(need * margin));
  // A fingerprint passes only if all of its estimate's interval does, which reaches this far above the error.
  if (kind == LimitKind::RelL2) return rounded_up(need * margin * (1.3L / 0.7L) + 2 * kFingerprintResolution);
  // A relative limit is multiplied back, and that product is rounded.
  return rounded_up(need * margin * (kind == LimitKind::Atol ? 1 : 1 + 4 * DBL_EPSILON));
}

void note_flaws(const Schedule& schedule, Band& band) {
  const Limits limits = schedule.limits(band);
  band.accepts_zeros = std::ranges::any_of(band.samples, [&](const Sample& sample) {
    return accepts_zeros(limits, sample.noise.type, sample.noise.least_scale);
  });
}

Schedule schedule_of_kind(const Series& series, LimitKind kind, std::string_view reason, double margin) {
  Schedule schedule{&series, kind, reason, {}};
  const std::span samples(series.samples);
  long double need = 0;
  for (std::size_t start = 0, end = 0; start < samples.size(); start = end) {
    long double first_minimum = std::max(need, minimum_of(samples[start], kind));
    for (; end < samples.size(); ++end) {
      const long double next = std::max(need, minimum_of(samples[end], kind));
      if (first_minimum == 0 && samples[end].noise.minimum.ulp <= kRoundingUlps) first_minimum = next;
      if (next > kGrowthInBand * first_minimum && !series.is_per_kernel) break;
      need = next;
    }
    note_flaws(schedule, schedule.bands.emplace_back(
                             Band{samples.subspan(start, end - start), need, limit_for(need, kind, margin)}));
  }
  return schedule;
}

/// By what factor the limit is above the error at a step's largest value, as a geometric mean over the steps.
long double slack(const Series& series, LimitKind kind) {
  long double need = 0;
  long double sum = 0;
  long double count = 0;
  if (series.is_per_kernel) {
    for (const Sample& sample : series.samples) need = std::max(need, minimum_of(sample, kind));
  }
  for (const Sample& sample : series.samples) {
    need = std::max(need, minimum_of(sample, kind));
    if (!sample.noise.minimum.any()) continue;
    sum += std::log(need / minimum_of(sample, kind == LimitKind::Atol ? kind : LimitKind::Scaled));
    ++count;
  }
  return std::exp(sum / count);
}

std::optional<std::uint64_t> first_untested_step(const Schedule& schedule) {
  if (schedule.kind == LimitKind::Ulp) return std::nullopt;
  std::optional<std::uint64_t> first;
  bool was_tested = false;
  for (const Band& band : schedule.bands) {
    for (const Sample& sample : band.samples) {
      const long double scale = schedule.kind == LimitKind::Atol ? sample.noise.greatest_scale : 1;
      if (band.limit == 0 || band.limit < kUntestedShare * scale) {
        was_tested = true;
        first.reset();
      } else if (!first) {
        first = sample.step;
      }
    }
  }
  return was_tested ? first : std::nullopt;
}

Schedule fitting_schedule(const Series& series, double margin) {
  const auto of_kind = [&](LimitKind kind, std::string_view reason) {
    return schedule_of_kind(series, kind, reason, margin);
  };
  if (!series.varies())
    return of_kind(LimitKind::Atol, "equal in all runs, unlike the field that it repeats");
  if (series.is_group()) return of_kind(LimitKind::Rtol, "its attributes differ a little");
  MinimumLimits most;
  for (const Sample& sample : series.samples) most.merge(sample.noise.minimum);
  if (most.scaled * margin >= 1)
    return of_kind(LimitKind::Atol, "errors come close to the size of the values themselves");

  const long double scaled_slack = slack(series, LimitKind::Scaled);
  const long double absolute_slack = slack(series, LimitKind::Atol);
  const Schedule scaled = of_kind(LimitKind::Scaled, "small values have errors like large ones");
  Schedule absolute = of_kind(LimitKind::Atol, "errors keep their size as the values change theirs");
  const bool is_steadier =
      absolute.bands.size() + 1 < scaled.bands.size() && absolute_slack <= kPreference * scaled_slack;
  if (is_steadier || kPreference * absolute_slack < scaled_slack) return absolute;

  const bool follows_values =
      most.rtol * margin < 1 && slack(series, LimitKind::Rtol) <= kPreference * scaled_slack;
  if (most.ulp <= (follows_values ? kRoundingUlps : kLastPlaceUlps))
    return of_kind(LimitKind::Ulp, "values differ only in their last bits");
  return follows_values ? of_kind(LimitKind::Rtol, "errors are in proportion to each value") : scaled;
}

}  // namespace

std::string_view key_of(LimitKind kind) {
  return std::array{"atol", "rtol", "scaled", "ulp", "rel_l2"}.at(static_cast<std::size_t>(kind));
}

Limits Schedule::limits(const Band& band) const {
  if (band.limit == 0 || kind == LimitKind::Atol) return {.atol = band.limit};
  if (kind == LimitKind::RelL2) return {.rel_l2 = band.limit};
  if (kind == LimitKind::Ulp) return {.ulp = static_cast<std::uint64_t>(band.limit)};
  return kind == LimitKind::Rtol ? Limits{.rtol = band.limit} : Limits{.scaled = band.limit};
}

Schedule schedule_for(const Series& series, double margin, bool for_fingerprints) {
  if (for_fingerprints && series.is_group() && series.varies())
    fail(
        "the attributes of {} differ, and a fingerprint takes no tolerance for them; --ignore-attr leaves "
        "them "
        "out",
        printable(series.label(), 160));
  Schedule schedule = for_fingerprints && series.varies()
                          ? schedule_of_kind(series, LimitKind::RelL2,
                                             "a fingerprint judges only the norm of the error", margin)
                          : fitting_schedule(series, margin);
  if (!series.is_per_kernel) schedule.untested_from = first_untested_step(schedule);
  if (std::isinf(schedule.bands.back().limit))
    fail("the tolerance for {} would be too large for a double", printable(series.label(), 160));
  return schedule;
}

}  // namespace assay::calibrate
