#include "diff/loose_limits.hpp"

#include <fmt/format.h>

#include "core/number.hpp"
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

void warn_of_loose_limits(Report& report) {
  std::string first;
  std::uint64_t count = 0;
  for (const ArrayReport& entry : report.arrays) {
    // A fingerprint gives no errors, and takes only rel_l2.
    if (!(entry.errors || entry.limits.rel_l2) || !entry.reference || entry.compared == 0) continue;
    const long double largest = entry.errors ? entry.errors->max_reference : 0;
    if (!accepts_zeros(entry.limits, entry.reference->type, largest) || ++count > 1) continue;
    first = printable(entry.name, 160);
    if (largest > 0) first += fmt::format(" (largest magnitude {:.1e})", largest);
  }
  if (count == 0) return;
  report.warnings.push_back(fmt::format("the limit is so loose that an all-zero array would pass for {}{}",
                                        first, count > 1 ? " and " + counted(count - 1, "other array") : ""));
}

}  // namespace assay
