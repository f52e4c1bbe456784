#include "findings/diagnose.hpp"

#include <fmt/format.h>

#include "findings/causes.hpp"
#include "findings/limit_advice.hpp"

namespace assay::findings {
namespace {

/// Unset unless the pass saw the same mismatches as the comparison did.
std::optional<Shape> first_mismatch(const Evidence& evidence, const FailureContext& context) {
  if (!evidence.rearrangements.empty() || context.by_norm || context.result.mismatches == 0 ||
      evidence.mismatches() != context.result.mismatches)
    return std::nullopt;
  const Shape index = coordinates_of(evidence.first_index, context.shape);
  return context.locate ? context.locate(index) : index;
}

/// For a failure whose findings leave the reader with nothing to do.
std::string hint_without_a_cause(const std::vector<Finding>& findings, const Observations& seen) {
  const FailureContext& context = seen.context();
  const auto has_advice = [](const Finding& finding) { return finding.cause || !finding.next_step.empty(); };
  if (std::any_of(findings.begin(), findings.end(), has_advice) || seen.cells().empty()) return "";
  if (context.epsilon > 0 && is_scale_in_doubt(seen)) {
    return fmt::format("the errors are small only beside the largest value, {:.3g}, which may be a sentinel",
                       seen.scale());
  }
  const std::string limit = smallest_limit(context);
  if (findings.empty() && !limit.empty() && !context.run.follows_a_failure && are_errors_small(seen))
    return "the errors are small and show no pattern; the smallest tolerance that passes is " + limit;
  if (!context.is_captured || context.run.is_resynced || context.run.follows_a_failure ||
      context.shape.empty())
    return "";
  return "the values prove no cause; with a scope around each kernel, --resync shows which one is faulty";
}

}  // namespace

Diagnosis diagnose(Evidence evidence, const FailureContext& context) {
  // Doubles may hide mismatches, which then stay unexplained. If they invent some, nothing can be trusted.
  const std::uint64_t counted = context.result.mismatches;
  if (evidence.rearrangements.empty() && !context.by_norm && evidence.mismatches() > counted + counted / 100)
    return {};

  Diagnosis diagnosis{.first_mismatch = first_mismatch(evidence, context)};
  const Observations seen(evidence, context);
  const RoundingVerdict rounding = judge_rounding(seen);
  diagnosis.findings = with_cause(find_symptoms(std::move(evidence), seen, rounding), seen, rounding);
  diagnosis.hint = hint_without_a_cause(diagnosis.findings, seen);
  if (context.run.unjudged_copies_differ) {
    diagnosis.hint += diagnosis.hint.empty() ? "" : "; ";
    diagnosis.hint +=
        "copies of shared cells differ from the golden too, and only --check-copies judges them";
  }
  return diagnosis;
}

}  // namespace assay::findings
