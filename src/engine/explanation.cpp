#include "engine/explanation.hpp"

#include <algorithm>

#include "align/keyed.hpp"
#include "core/reasons.hpp"
#include "engine/report_wire.hpp"
#include "findings/diagnose.hpp"
#include "findings/gather_evidence.hpp"

namespace assay {
namespace {

/// Each costs a pass of its own.
constexpr std::size_t kMaxMembers = 3;

bool is_complex(const DataType* type) { return type->kind == DataType::Kind::Complex; }

bool holds_numbers(const Field& field) {
  return (field.takes_limits() || field.method == Field::Method::Codes) &&
         is_complex(field.reference) == is_complex(field.candidate);
}

/// The array of one leaf of a compound type, or null if arrays or sequences lead to it.
ArrayPtr leaf_of(const ArrayPtr& array, const DataType& type, const DataType* leaf) {
  if (&type == leaf) return array;
  if (type.kind != DataType::Kind::Compound || type.has_pointers()) return nullptr;
  for (const DataType& member : type.children) {
    if (ArrayPtr found = leaf_of(member_of(array, member.member_name), member, leaf)) return found;
  }
  return nullptr;
}

/// A field points into the types that were paired, which may be copies of the arrays' own.
bool set_arrays(findings::FailedArray& subject, const Pair<const Array*>& arrays, const TypePairing& pairing,
                const Field& field) {
  const TypePairing::Node& root = pairing.roots().at(0);
  subject.reference = leaf_of(ArrayPtr(ArrayPtr(), arrays[0]), *root.reference, field.reference);
  subject.candidate = leaf_of(ArrayPtr(ArrayPtr(), arrays[1]), *root.candidate, field.candidate);
  subject.box = whole(arrays[1]->info().shape);
  return subject.reference && subject.candidate;
}

void explain_field(findings::FailedArray subject, const Array& reference, const Field& field,
                   const ArrayReport& result, const Resources& resources, const Ranks& ranks,
                   const std::function<void(findings::FailureContext&)>& describe_failure,
                   ArrayReport& entry) try {
  findings::FailureContext setting = setting_for(field, subject.box.extent, result);
  setting.is_keyed = reference.row_ids() != nullptr;
  if (setting.shape == reference.info().shape)
    setting.locate = [&](Shape index) { return reference.locate(std::move(index)).index; };
  if (setting.shape == reference.info().shape) setting.reference = subject.reference;
  subject.parts = ranks.size();
  findings::Evidence evidence = findings::gather_evidence(std::move(subject), resources, ranks);
  run_and_share_error(ranks, [&] {
    if (!ranks.is_root()) return;
    if (describe_failure) describe_failure(setting);
    add_findings(std::move(evidence), setting, field.name, entry);
  });
  entry.findings = broadcast(ranks, std::move(entry.findings));
  entry.hints = broadcast(ranks, std::move(entry.hints));
} catch (const std::exception&) {
  // The verdict stands without them.
}

}  // namespace

std::optional<findings::FailedArray> failure_in(const ValueComparison& values, std::size_t field,
                                                bool is_whole) {
  const Summary& summary = values.summary(field);
  if (!holds_numbers(values.fields()[field]) || (summary.mismatches == 0 && summary.max_abs == 0))
    return std::nullopt;
  const ArrayReport result = values.report_field(field);
  const bool by_norm = has_reason(result, Reason::Norm) &&
                       (has_only_a_norm(result.limits) || (is_whole && summary.mismatches == 0));
  if (summary.mismatches == 0 && !by_norm) return std::nullopt;
  if (is_whole && result.reasons.empty()) return std::nullopt;
  findings::FailedArray subject{.tolerance = values.tolerance(field),
                                .scale = static_cast<double>(summary.largest_reference),
                                .mismatches = by_norm ? 0 : summary.mismatches,
                                .worst = result.worst ? result.worst->index : Shape()};
  if (by_norm) {
    // If no error were above this share of the RMS, the norm would pass.
    SumOfSquares ones;
    ones.add_sum(static_cast<Quad>(summary.compared));
    subject.tolerance = {
        .floor = result.limits.rel_l2.value_or(0) * summary.reference_squares.norm_over(ones),
        .forbid_nan = result.limits.forbid_nan};
  }
  return subject;
}

findings::FailureContext setting_for(const Field& field, const Shape& shape, const ArrayReport& result) {
  return {.shape = shape,
          .result = result,
          .is_complex = is_complex(field.reference),
          .epsilon = findings::epsilon_of({field.reference, field.candidate}),
          .by_norm =
              has_reason(result, Reason::Norm) && (has_only_a_norm(result.limits) || result.mismatches == 0),
          .is_member = !field.name.empty()};
}

void add_findings(findings::Evidence evidence, const findings::FailureContext& setting,
                  const std::string& member, ArrayReport& entry) {
  findings::Diagnosis conclusion = findings::diagnose(std::move(evidence), setting);
  for (Finding& finding : conclusion.findings) {
    finding.member = member;
    entry.findings.push_back(std::move(finding));
  }
  if (member.empty()) entry.first_mismatch = std::move(conclusion.first_mismatch);
  if (!conclusion.hint.empty() && member.empty()) entry.hints.push_back(std::move(conclusion.hint));
}

void explain_values(const Pair<const Array*>& arrays, const ValueComparison& values,
                    const Resources& resources, const Ranks& ranks,
                    const std::function<void(findings::FailureContext&)>& describe_failure,
                    ArrayReport& entry) {
  for (std::size_t i = 0, explained = 0; i < values.fields().size() && explained < kMaxMembers; ++i) {
    std::optional<findings::FailedArray> subject = failure_in(values, i, /*is_whole=*/true);
    if (!subject || !set_arrays(*subject, arrays, values.pairing(), values.fields()[i])) continue;
    ArrayReport result = values.report_field(i);
    result.fit = entry.fit;
    explain_field(*std::move(subject), *arrays[0], values.fields()[i], result, resources, ranks,
                  describe_failure, entry);
    ++explained;
  }
}

std::optional<findings::FailedArray> shapes_in(const TypePairing& pairing, const Policy& policy,
                                               const Shape& reference, const Shape& candidate) {
  if (pairing.fields().size() != 1 || !holds_numbers(pairing.fields()[0]) || reference == candidate ||
      element_count(reference) == 0 ||
      !std::is_permutation(reference.begin(), reference.end(), candidate.begin(), candidate.end()))
    return std::nullopt;
  // With no comparison to measure the scale or the norm, their limits count as 0.
  Limits limits = ValueComparison(pairing, candidate, policy).report_field(0).limits;
  limits.rel_l2.reset();
  return findings::FailedArray{.tolerance = tolerance_for(limits, 0), .other_shape = candidate};
}

void explain_shapes(const Pair<const Array*>& arrays, const TypePairing& pairing, const Policy& policy,
                    const Resources& resources, const Ranks& ranks, ArrayReport& entry) {
  std::optional<findings::FailedArray> subject =
      shapes_in(pairing, policy, arrays[0]->info().shape, arrays[1]->info().shape);
  if (subject && set_arrays(*subject, arrays, pairing, pairing.fields()[0]))
    explain_field(*std::move(subject), *arrays[0], pairing.fields()[0], ArrayReport(), resources, ranks, {},
                  entry);
}

}  // namespace assay
