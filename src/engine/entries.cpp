#include "engine/entries.hpp"

#include <algorithm>

#include "core/fail.hpp"

namespace assay {

Description describe(const ArrayInfo& info) {
  return {info.type.name(), info.shapeless ? std::nullopt : std::optional(info.shape)};
}

void add_reason(ArrayReport& entry, Reason reason) {
  const auto place = std::lower_bound(entry.reasons.begin(), entry.reasons.end(), reason);
  if (place == entry.reasons.end() || *place != reason) entry.reasons.insert(place, reason);
  entry.verdict = std::max(entry.verdict, Verdict::Different);
}

void add_error(ArrayReport& entry, const std::exception& error) {
  if (entry.verdict == Verdict::Error) return;
  entry.verdict = Verdict::Error;
  entry.message = cause_of(error);
}

bool compare_forms(const ArrayInfo& reference, const ArrayInfo& candidate, const TypePairing& pairing,
                   const Limits& limits, ArrayReport& entry) {
  entry.reference = describe(reference);
  entry.candidate = describe(candidate);
  entry.limits = limits;
  const bool same_shape = entry.reference->shape == entry.candidate->shape;
  if (!same_shape) add_reason(entry, Reason::Shape);
  if (!pairing.complete() || (!pairing.same_type() && !limits.allow_type_change)) {
    add_reason(entry, Reason::Type);
    if (entry.message.empty()) entry.message = pairing.difference();
  }
  return same_shape && !pairing.fields().empty();
}

void derive_verdict(Report& report) {
  report.verdict = report.errors.empty() ? Verdict::Same : Verdict::Error;
  for (const ArrayReport& entry : report.arrays) report.verdict = std::max(report.verdict, entry.verdict);
}

}  // namespace assay
