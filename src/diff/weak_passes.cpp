#include "diff/weak_passes.hpp"

#include <fmt/format.h>

#include "core/number.hpp"
#include "core/shape.hpp"
#include "core/text.hpp"

namespace assay {
namespace {

/// Unset where the type's name does not tell, as for a compound.
std::optional<long double> ulps_from_zero(std::string_view type, long double value) {
  if (type.starts_with('i') || type.starts_with('u')) return value;
  if (type == "c64") type = "f32";
  if (type == "c128") type = "f64";
  for (const NumberFormat& format : {kF16, kBF16, kF32, kF64}) {
    if (type == format.name()) return static_cast<long double>(steps_from_zero(value, format.grid()));
  }
  return std::nullopt;
}

}  // namespace

bool accepts_zeros(const Limits& limits, std::string_view type, long double largest) {
  if (limits.rel_l2.value_or(1) < 1) return false;
  if (!limits.atol && !limits.rtol && !limits.scaled && !limits.ulp) return limits.rel_l2.has_value();
  const double share = limits.rtol.value_or(0) + limits.scaled.value_or(0);
  if (share >= 1) return true;
  if (largest == 0) return false;
  // If the largest value passes, so does every smaller one.
  if (largest <= limits.atol.value_or(0) + share * largest) return true;
  const std::optional<long double> ulps = limits.ulp ? ulps_from_zero(type, largest) : std::nullopt;
  return ulps && *ulps <= static_cast<long double>(*limits.ulp);
}

void WarnedArrays::add(std::string_view name, std::string_view note) {
  if (++count_ == 1) first_ = printable(name, 160) + std::string(note);
}

void WarnedArrays::warn(std::string_view lead, Report& report) const {
  if (count_ == 0) return;
  report.warnings.push_back(
      fmt::format("{} {}{}", lead, first_, count_ > 1 ? " and " + counted(count_ - 1, "other array") : ""));
}

void warn_of_weak_passes(Report& report) {
  WarnedArrays loose;
  WarnedArrays blank;
  for (const ArrayReport& entry : report.arrays) {
    if (!entry.reference || entry.compared == 0) continue;
    // netCDF files often have a scalar with no value, which only carries attributes.
    const bool is_placeholder =
        entry.reference->shape == Shape() && !entry.origin && report.arrays.size() > 1;
    if (entry.is_blank && entry.verdict == Verdict::Same && !is_placeholder) blank.add(entry.name);
    // A fingerprint gives no errors, and takes only rel_l2.
    if (!entry.errors && !entry.limits.rel_l2) continue;
    const long double largest = entry.errors ? entry.errors->max_reference : 0;
    if (accepts_zeros(entry.limits, entry.reference->type, largest))
      loose.add(entry.name, largest > 0 ? fmt::format(" (largest magnitude {:.1e})", largest) : "");
  }
  loose.warn("the limit is so loose that an all-zero array would pass for", report);
  blank.warn("only NaN, infinite, masked or fill cells were compared in", report);
}

}  // namespace assay
