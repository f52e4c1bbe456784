#include "engine/weak_passes.hpp"

#include <fmt/format.h>

#include "compare/tolerance.hpp"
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
  if (!sets_an_element_limit(limits)) return limits.rel_l2.has_value();
  const double share = limits.rtol.value_or(0) + limits.scaled.value_or(0);
  if (share >= 1) return true;
  if (largest == 0) return false;
  // If the largest value passes, so does every smaller one.
  if (largest <= limits.atol.value_or(0) + share * largest) return true;
  const std::optional<long double> ulps = limits.ulp ? ulps_from_zero(type, largest) : std::nullopt;
  return ulps && *ulps <= static_cast<long double>(*limits.ulp);
}

bool rules_out_weak_pass(const ArrayReport& part, std::string_view type) {
  if (part.is_blank) return false;
  if (!part.errors || (!part.limits.atol && !part.limits.ulp)) return true;
  const long double largest = part.errors->max_reference;
  return largest > 0 && !accepts_zeros(part.limits, type, largest);
}

void WarnedArrays::add(std::string_view name, std::string_view note) {
  if (++count_ == 1) first_ = printable(name, 160) + std::string(note);
}

void WarnedArrays::warn(std::string_view lead, Report& report) const {
  if (count_ == 0) return;
  report.warnings.push_back(
      fmt::format("{} {}{}", lead, first_,
                  count_ > 1 ? " and " + counted(count_ - 1, std::string("other ") + noun_) : ""));
}

void WeakPasses::add(const ArrayReport& entry) {
  ++entries_;
  const bool passed = entry.verdict == Verdict::Same;
  if (passed && entry.reference && entry.compared == 0) {
    const std::optional<Shape>& shape = entry.reference->shape;
    const bool is_empty = !shape || element_count(*shape) == 0;
    // In a folder, a file that is one array is named "FILE:/".
    if (is_empty && (entry.kind == ObjectKind::File || entry.name.ends_with(":/")))
      return empty_files_.add(entry.name);
    if (is_empty) return empty_arrays_.add(entry.name);
  }
  has_other_arrays_ = has_other_arrays_ || entry.kind == ObjectKind::Array;
  if (!entry.reference || entry.compared == 0) return;
  if (entry.is_blank && passed)
    (entry.reference->shape == Shape() && !entry.origin ? blank_scalars_ : blank_).add(entry.name);
  // A fingerprint gives no errors, and takes only rel_l2.
  if (!entry.errors && !entry.limits.rel_l2) return;
  const long double largest = entry.errors ? entry.errors->max_reference : 0;
  if (accepts_zeros(entry.limits, entry.reference->type, largest))
    loose_.add(entry.name, largest > 0 ? fmt::format(" (largest magnitude {:.1e})", largest) : "");
}

void WeakPasses::finish(Report& report) const {
  loose_.warn("the tolerance is so loose that an all-zero array would pass for", report);
  // Beside their other arrays, netCDF files often have a scalar with no value, which only carries attributes.
  (entries_ == 1 && blank_.empty() ? blank_scalars_ : blank_)
      .warn("only NaN, infinite, masked or fill cells were compared in", report);
  empty_files_.warn("both sides are empty, so nothing was compared in", report);
  if (!has_other_arrays_) empty_arrays_.warn("every array is empty, so no value was compared in", report);
}

void warn_of_weak_passes(Report& report) {
  WeakPasses weak_passes;
  for (const ArrayReport& entry : report.arrays) weak_passes.add(entry);
  weak_passes.finish(report);
}

}  // namespace assay
