#include "engine/fingerprint_verdict.hpp"

#include <algorithm>

#include "compare/tolerance.hpp"
#include "core/fail.hpp"
#include "core/text.hpp"
#include "engine/entries.hpp"
#include "fingerprint/estimate.hpp"
#include "fingerprint/words.hpp"

namespace assay {
namespace {

using fingerprint::Fingerprint;
using fingerprint::Form;
using fingerprint::Part;
using fingerprint::SpecialValues;

void add_message(ArrayReport& entry, const std::string& message) {
  if (entry.verdict != Verdict::Error) entry.message += (entry.message.empty() ? "" : "; ") + message;
}

void fail_values(ArrayReport& entry, const std::string& message) {
  add_reason(entry, Reason::Values);
  add_message(entry, message);
}

bool is_plain_number(const Fingerprint& side) {
  return side.parts.size() == 1 && side.parts[0].form != Form::Other &&
         side.type.find_first_of("[{") == std::string::npos;
}

bool is_blank(const Fingerprint& side) {
  return side.count() > 0 && std::all_of(side.parts.begin(), side.parts.end(), [](const Part& part) {
           return part.form != Form::Other && !part.min;
         });
}

Limits limits_for(const Part& part, const Policy& policy) {
  const MemberPolicy own = policy.of_member(part.member);
  Limits limits = own.limits;
  limits.outliers = {};
  if (part.form == Form::Other)
    return {.forbid_nan = limits.forbid_nan, .allow_type_change = limits.allow_type_change};
  return part.form == Form::Integers && !own.from_rule ? limits_for_integers(limits) : limits;
}

/// Null if elements have no limit, or one that only equal values meet.
const char* loose_element_limit(const Limits& limits) {
  if (limits.atol > 0) return "atol";
  if (limits.rtol > 0) return "rtol";
  if (limits.scaled > 0) return "scaled";
  return limits.ulp > 0 ? "ulp" : nullptr;
}

std::string marks_text(const SpecialValues& reference, const SpecialValues& candidate) {
  std::string text;
  for (const auto& [what, count] :
       {std::pair("NaNs", &SpecialValues::nans), std::pair("infinities", &SpecialValues::infinities),
        std::pair("fill values", &SpecialValues::fills)}) {
    if (reference.*count == candidate.*count) continue;
    text += fmt::format("{}{}: {} in the reference, {} in the candidate", text.empty() ? "" : "; ", what,
                        with_commas(reference.*count), with_commas(candidate.*count));
  }
  return text.empty() ? "the NaNs, infinities or fill values are in other places, or of other signs" : text;
}

/// A single number is its own minimum, as far as a double tells.
std::string change_text(const Part& reference, const Part& candidate) {
  const auto value_of = [](const Part& part) {
    const bool is_known = part.min && part.max && text_of(*part.min) == text_of(*part.max);
    return is_known ? text_of(*part.min) : "";
  };
  const std::string before = value_of(reference);
  const std::string after = value_of(candidate);
  if (before.empty() || after.empty() || before == after) return "the hashes differ";
  return fmt::format("reference {}, candidate {}", before, after);
}

void judge_changed_values(const Part& reference, const Part& candidate, ArrayReport& entry) {
  const Limits& limits = entry.limits;
  if (is_sketched(reference.form)) entry.estimate = fingerprint::estimate(reference, candidate);
  if (const char* limit = loose_element_limit(limits)) {
    const std::string advice =
        entry.estimate && entry.kind != ObjectKind::Attribute
            ? fmt::format("; give only --rel-l2, as the relative L2 error may be up to {:.1e}",
                          entry.estimate->high)
            : "";
    fail("{}, and a fingerprint cannot judge {}, a tolerance for each element{}",
         change_text(reference, candidate), limit, advice);
  }
  const bool must_be_equal = !(limits.rel_l2 > 0) || sets_an_element_limit(limits);
  if (must_be_equal) return fail_values(entry, change_text(reference, candidate));
  if (!entry.estimate) fail("the hashes differ, and a fingerprint has no estimate of rel_l2 for integers");
  if (!(entry.estimate->high <= *limits.rel_l2)) add_reason(entry, Reason::Norm);
}

void judge_part(const Part& reference, const Part& candidate, ArrayReport& entry) {
  const SpecialValues& before = reference.marks;
  const SpecialValues& after = candidate.marks;
  if (before.places != after.places) return fail_values(entry, marks_text(before, after));
  if (entry.limits.forbid_nan && after.nans > 0)
    return fail_values(entry, counted(after.nans, "NaN") + ", with NaN forbidden");
  if (reference.hash != candidate.hash) return judge_changed_values(reference, candidate, entry);
  if (entry.limits.bits && before.bits != after.bits)
    fail_values(entry, "the sign of a zero, or the bits of a NaN, differ");
}

void judge_members(const Fingerprint& reference, const Fingerprint& candidate, const Policy& policy,
                   ArrayReport& entry) {
  for (std::size_t i = 0; i < reference.parts.size(); ++i) {
    const Part& part = reference.parts[i];
    if (policy.of_member(part.member).is_ignored) continue;
    ArrayReport member{.name = part.member,
                       .kind = ObjectKind::Member,
                       .verdict = Verdict::Same,
                       .limits = limits_for(part, policy)};
    try {
      judge_part(part, candidate.parts[i], member);
    } catch (const Error& error) {
      fail("member {}: {}", part.member, error.what());
    }
    if (member.estimate && (!entry.estimate || member.estimate->high > entry.estimate->high))
      entry.estimate = member.estimate;
    for (const Reason reason : member.reasons) add_reason(entry, reason);
    if (!member.reasons.empty()) entry.members.push_back(std::move(member));
  }
}

}  // namespace

bool compare_outlines(const Fingerprint& reference, const Fingerprint& candidate, const Policy& policy,
                      ArrayReport& entry) {
  entry.reference = {reference.type, reference.shape};
  entry.candidate = {candidate.type, candidate.shape};
  entry.limits = policy.limits;
  if (reference.shape != candidate.shape) add_reason(entry, Reason::Shape);
  const bool same_type = reference.type == candidate.type;
  const bool parts_match = std::equal(reference.parts.begin(), reference.parts.end(), candidate.parts.begin(),
                                      candidate.parts.end(), [](const Part& first, const Part& second) {
                                        return first.form == second.form && first.member == second.member;
                                      });
  const bool comparable =
      parts_match && (same_type || (is_plain_number(reference) && is_plain_number(candidate)));
  const std::string types =
      fmt::format("type {} in the reference, {} in the candidate", reference.type, candidate.type);
  if (!same_type && !policy.limits.allow_type_change) {
    add_reason(entry, Reason::Type);
    add_message(entry, types);
  } else if (!comparable) {
    add_error(entry, Error(types + ", whose values a fingerprint cannot compare"));
  }
  const auto has_floats = [](const Part& part) { return is_sketched(part.form); };
  if (policy.equivalence.up_to && std::any_of(reference.parts.begin(), reference.parts.end(), has_floats)) {
    add_error(entry, Error("a fingerprint gives no factor, so the rule's up_to cannot apply to it"));
    return false;
  }
  return comparable && reference.shape == candidate.shape;
}

void judge_fingerprints(const Fingerprint& reference, const Fingerprint& candidate, const Policy& policy,
                        ArrayReport& entry) {
  entry.compared = reference.count();
  entry.is_blank = is_blank(reference) && is_blank(candidate);
  try {
    if (reference.parts.size() != 1 || !reference.parts[0].member.empty())
      return judge_members(reference, candidate, policy, entry);
    entry.limits = limits_for(reference.parts[0], policy);
    judge_part(reference.parts[0], candidate.parts[0], entry);
  } catch (const Error& error) {
    add_error(entry, error);
  }
}

}  // namespace assay
