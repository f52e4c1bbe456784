#include "capture/entries.hpp"

#include <algorithm>

#include "core/fail.hpp"
#include "engine/entries.hpp"

namespace assay::capture {
namespace {

using Part = std::vector<FieldSummary> Tallies::*;

/// Adds one part of some ranks' tallies to `entry`. Returns the rank with the worst element, if any differs.
std::optional<unsigned> report_part(ValueComparison values, Part part,
                                    const std::vector<const Tallies*>& by_rank, ArrayReport& entry) {
  std::optional<unsigned> worst_rank;
  WorstElement worst;
  for (unsigned rank = 0; rank < by_rank.size(); ++rank) {
    if (by_rank[rank] == nullptr) continue;
    if (part == &Tallies::copies && !by_rank[rank]->owned.empty())
      values.merge(scales_of(by_rank[rank]->owned));
    const std::vector<FieldSummary>& tallies = by_rank[rank]->*part;
    if (tallies.empty()) continue;
    values.merge(tallies);
    if (tallies[0].summary.worst.beats(worst))
      std::tie(worst, worst_rank) = std::pair(tallies[0].summary.worst, rank);
  }
  static_cast<void>(values.settle_scales());
  values.report(entry);
  return worst_rank;
}

/// Each rank's copy of a whole array is judged by itself, since a norm over all would dilute one that is
/// wrong.
std::optional<unsigned> report_worst_copy(const ValueComparison& values,
                                          const std::vector<const Tallies*>& by_rank, ArrayReport& entry) {
  const auto badness = [](const ArrayReport& copy) {
    return std::tuple(copy.verdict, copy.reasons.size(), copy.nonfinite_mismatches > 0,
                      copy.errors ? copy.errors->max_abs : 0);
  };
  std::optional<ArrayReport> worst;
  std::optional<unsigned> worst_rank;
  for (unsigned rank = 0; rank < by_rank.size(); ++rank) {
    if (by_rank[rank] == nullptr) continue;
    ArrayReport copy = entry;
    report_part(values, &Tallies::owned, {by_rank[rank]}, copy);
    if (!worst || badness(copy) > badness(*worst))
      std::tie(worst, worst_rank) = std::pair(std::move(copy), rank);
  }
  if (worst) entry = *std::move(worst);
  return worst_rank;
}

/// Lists the mask or the shared copies below the array, if they fail.
void add_member(std::string name, Reason reason, const ValueComparison& values, Part part,
                const std::vector<const Tallies*>& by_rank, ArrayReport& entry) {
  const auto has_part = [&](const Tallies* tallies) {
    return tallies != nullptr && !(tallies->*part).empty();
  };
  if (std::none_of(by_rank.begin(), by_rank.end(), has_part)) return;
  ArrayReport member{
      .name = std::move(name), .kind = ObjectKind::Member, .verdict = Verdict::Same, .origin = entry.origin};
  member.origin->rank = report_part(values, part, by_rank, member);
  if (member.verdict == Verdict::Same) return;
  if (entry.verdict == Verdict::Same || reason == Reason::Mask) entry.origin->rank = member.origin->rank;
  add_reason(entry, reason);
  entry.members.push_back(std::move(member));
}

}  // namespace

ArrayReport entry_of(const Claim& claim) {
  ArrayReport entry{.verdict = Verdict::Same};
  entry.origin = {.field = claim.field,
                  .source_file = claim.source_file,
                  .source_line = claim.source_line,
                  .axes_reversed = claim.style.reversed,
                  .index_base = claim.style.base};
  if (!claim.error.empty()) add_error(entry, Error(claim.error));
  return entry;
}

ArrayReport judge(const Claim& claim, const std::optional<ArrayInfo>& reference, const Policy& policy,
                  const std::vector<const Tallies*>& by_rank) {
  ArrayReport entry = entry_of(claim);
  if (!claim.error.empty()) return entry;
  if (!reference) {
    entry.candidate = describe(claim.info);
    add_reason(entry, Reason::Extra);
    return entry;
  }
  const TypePairing pairing(reference->type, claim.info.type);
  if (compare_forms(*reference, claim.info, pairing, policy.limits, entry)) {
    const ValueComparison values(pairing, claim.info.shape, policy);
    const std::optional<unsigned> rank = claim.kind == Claim::Kind::Whole
                                             ? report_worst_copy(values, by_rank, entry)
                                             : report_part(values, &Tallies::owned, by_rank, entry);
    entry.origin->rank = rank;
    add_member("shared copies", Reason::Copies, values, &Tallies::copies, by_rank, entry);
    const DataType flag = bool_type();
    const TypePairing flags(flag, flag);
    add_member("mask", Reason::Mask, ValueComparison(flags, claim.info.shape, {}), &Tallies::mask, by_rank,
               entry);
  }
  if (!claim.fault.empty()) {
    add_reason(entry, Reason::Layout);
    entry.origin->layout_fault = claim.fault;
  }
  return entry;
}

std::vector<FieldSummary> scales_of(const std::vector<FieldSummary>& tallies) {
  std::vector<FieldSummary> scales(tallies.size());
  for (std::size_t i = 0; i < scales.size(); ++i)
    scales[i].summary.largest_reference = tallies[i].summary.largest_reference;
  return scales;
}

}  // namespace assay::capture
