#include "engine/value_comparison.hpp"

#include <algorithm>
#include <utility>

#include "device/resident_array.hpp"
#include "engine/entries.hpp"

namespace assay {
namespace {

bool is_positive(std::optional<double> limit) { return limit.value_or(0) > 0; }

Limits limits_for_field(const Field& field, const Policy& policy) {
  const MemberPolicy own = policy.of_member(field.name);
  Limits limits = own.limits;
  if (!field.takes_limits())
    return {.forbid_nan = limits.forbid_nan, .allow_type_change = limits.allow_type_change};
  if (field.method == Field::Method::Floats) return limits;
  limits.outliers = {};
  return own.from_rule ? limits : limits_for_integers(limits);
}

std::uint64_t finite_mismatches(const Summary& summary) {
  return summary.mismatches - summary.nonfinite_mismatches - summary.fill_mismatches;
}

std::optional<double> limit_used(const Summary& summary, const Tolerance& tolerance, const Limits& limits,
                                 long double rel_l2) {
  if (!sets_a_limit(limits) || limits.bits) return std::nullopt;
  double used = share_of_tolerance(summary, tolerance);
  if (is_positive(limits.rel_l2)) used = std::max(used, static_cast<double>(rel_l2 / *limits.rel_l2));
  return std::min(used, 1.0);
}

bool passes_by_floor(const Summary& summary, const Tolerance& tolerance) {
  return summary.max_abs == 0 || (summary.max_abs < tolerance.floor && !tolerance.has_several_terms());
}

void merge_errors(std::optional<Errors>& total, const Errors& part) {
  if (!total) total = part;
  total->max_abs = std::max(total->max_abs, part.max_abs);
  total->max_rel = std::max(total->max_rel, part.max_rel);
  total->max_ulp = std::max(total->max_ulp, part.max_ulp);
  total->rel_l2 = std::max(total->rel_l2, part.rel_l2);
  total->limit_used = std::max(total->limit_used, part.limit_used);
  total->max_reference = std::max(total->max_reference, part.max_reference);
}

}  // namespace

double share_of_tolerance(const Summary& summary, const Tolerance& tolerance) {
  if (tolerance.has_several_terms()) return summary.limit_used;
  if (tolerance.floor > 0) return static_cast<double>(summary.max_abs / tolerance.floor);
  if (tolerance.rtol > 0) return summary.max_rel / tolerance.rtol;
  return tolerance.ulp.value_or(0) > 0
             ? static_cast<double>(summary.max_ulp) / static_cast<double>(*tolerance.ulp)
             : 0;
}

ValueComparison::ValueComparison(const TypePairing& pairing, Shape shape, const Policy& policy)
    : pairing_(pairing), shape_(std::move(shape)), policy_(policy), tallies_(fields().size()) {
  for (const Field& field : fields()) {
    const Limits& limits = limits_.emplace_back(limits_for_field(field, policy));
    tolerances_.push_back(is_positive(limits.scaled) ? measuring_tolerance(limits)
                                                     : tolerance_for(limits, 0));
  }
}

void ValueComparison::add(const Pair<const Array*>& arrays, const Box& region, const Resources& resources,
                          const std::function<std::uint64_t(std::uint64_t)>& index_in_whole,
                          const PassedBlocks& passed) {
  if (!index_in_whole && region.extent == shape_ && add_in_place(arrays)) return;
  std::vector<std::unique_ptr<Comparer>> comparers(resources.workers.count());
  std::optional<std::pair<Comparer, std::uint64_t>> unwritten;
  sweep(arrays, region, resources, [&](const BlockPair& block) {
    std::unique_ptr<Comparer>& own = comparers[block.worker];
    if (!own) own = std::make_unique<Comparer>(pairing_, tolerances_);
    Comparer& comparer =
        block.copies == 1 ? *own : unwritten.emplace(Comparer(pairing_, tolerances_), block.copies).first;
    comparer.add(block.box, arrays[0]->info().shape, block.data[0], block.data[1]);
    if (passed && block.copies == 1 && is_sure_to_pass(comparer.tallies())) passed(block.box, block.data[0]);
  });
  const auto take = [&](std::vector<FieldSummary> tallies, std::uint64_t copies) {
    for (FieldSummary& tally : tallies) {
      if (index_in_whole) tally.summary.worst.index = index_in_whole(tally.summary.worst.index);
    }
    merge(tallies, copies);
  };
  for (const auto& comparer : comparers) {
    if (comparer) take(comparer->tallies(), 1);
  }
  if (unwritten) take(unwritten->first.tallies(), unwritten->second);
}

bool ValueComparison::is_sure_to_pass(const std::vector<FieldSummary>& tallies) const {
  for (std::size_t i = 0; i < tallies.size(); ++i) {
    const Summary& summary = tallies[i].summary;
    if (summary.mismatches > 0 || (limits_[i].rel_l2 && summary.max_abs > 0)) return false;
    if (!has_scales_ && is_positive(limits_[i].scaled) &&
        !passes_by_floor(summary, tolerance_for(limits_[i], summary.largest_reference)))
      return false;
  }
  return true;
}

bool ValueComparison::add_in_place(const Pair<const Array*>& arrays) {
  const std::optional<Summary> summary =
      fields().size() == 1 && !tolerances_[0].counts_finite
          ? device::summarize_in_place(*arrays[0], *arrays[1], tolerances_[0])
          : std::nullopt;
  if (!summary) return false;
  Comparer comparer(pairing_, tolerances_);
  // The kernel cannot tell zeros from values that are not finite, so the first element is looked at.
  const bool has_worst = summary->worst.rank != WorstElement::Rank::None;
  if (has_worst || (summary->largest_reference == 0 && summary->compared > 0)) {
    const Box worst{coordinates_of(has_worst ? summary->worst.index : 0, shape_), Shape(shape_.size(), 1)};
    const Pair<std::unique_ptr<Reader>> readers{arrays[0]->reader(0), arrays[1]->reader(0)};
    for (const auto& reader : readers) reader->expect(worst);
    comparer.add(worst, shape_, readers[0]->read(worst), readers[1]->read(worst));
  }
  // The arrays may then be blank, which the host finds out.
  if (!has_worst && comparer.tallies()[0].summary.in_blank_blocks > 0) return false;
  merge({{*summary, comparer.tallies()[0].worst}});
  ran_on_a_device_ = true;
  return true;
}

void ValueComparison::merge(const std::vector<FieldSummary>& tallies, std::uint64_t copies) {
  for (std::size_t i = 0; i < tallies_.size(); ++i) tallies_[i].merge(tallies.at(i), copies);
}

std::vector<FieldSummary> ValueComparison::take_tallies() {
  return std::exchange(tallies_, std::vector<FieldSummary>(fields().size()));
}

bool ValueComparison::apply_scales(std::span<const Quad> scales) {
  has_scales_ = true;
  bool first_pass_stands = true;
  for (std::size_t i = 0; i < fields().size(); ++i) {
    Summary& summary = tallies_[i].summary;
    if (i < scales.size()) summary.largest_reference = std::max(summary.largest_reference, scales[i]);
    if (!is_positive(limits_[i].scaled)) continue;
    tolerances_[i] = tolerance_for(limits_[i], summary.largest_reference);
    first_pass_stands = first_pass_stands && passes_by_floor(summary, tolerances_[i]);
  }
  return first_pass_stands;
}

/// Members that have the same allowance share it.
std::uint64_t ValueComparison::excused_in(std::size_t field) const {
  const Outliers& own = limits_[field].outliers;
  if (!allows_outliers(limits_[field]) || summary(field).mismatches == 0) return 0;
  std::uint64_t beyond = 0;
  std::uint64_t finite = 0;
  for (std::size_t i = 0; i < limits_.size(); ++i) {
    if (limits_[i].outliers.count != own.count || limits_[i].outliers.percent != own.percent) continue;
    beyond += finite_mismatches(summary(i));
    finite += summary(i).finite;
  }
  const bool is_excused = beyond <= outliers_allowed(own, finite) &&
                          2 * finite_mismatches(summary(field)) < summary(field).finite;
  return is_excused ? finite_mismatches(summary(field)) : 0;
}

ArrayReport ValueComparison::report_field(std::size_t i) const {
  const Summary& summary = tallies_[i].summary;
  const std::uint64_t outliers = excused_in(i);
  ArrayReport part{.name = fields()[i].name,
                   .kind = ObjectKind::Member,
                   .verdict = Verdict::Same,
                   .limits = limits_[i],
                   .compared = summary.compared,
                   .mismatches = summary.mismatches - outliers,
                   .nonfinite_mismatches = summary.nonfinite_mismatches,
                   .fill_mismatches = summary.fill_mismatches,
                   .outliers = outliers};
  if (policy_.lists_passing_members) part.reference = {fields()[i].reference->name(), shape_};
  if (part.mismatches > 0) add_reason(part, Reason::Values);
  if (summary.worst.rank != WorstElement::Rank::None) {
    part.worst = tallies_[i].worst;
    part.worst->index = coordinates_of(summary.worst.index, shape_);
  }
  if (!fields()[i].takes_limits()) return part;

  const long double rel_l2 = summary.error_squares.norm_over(summary.reference_squares);
  if (limits_[i].rel_l2 && rel_l2 > *limits_[i].rel_l2) add_reason(part, Reason::Norm);
  part.errors = {static_cast<long double>(summary.max_abs),
                 summary.max_rel,
                 summary.max_ulp,
                 rel_l2,
                 part.reasons.empty() && outliers == 0
                     ? limit_used(summary, tolerances_[i], limits_[i], rel_l2)
                     : std::nullopt,
                 static_cast<long double>(summary.largest_reference)};
  return part;
}

void ValueComparison::add_hints(std::size_t i, ArrayReport& entry) const {
  const Summary& summary = tallies_[i].summary;
  const MemberPolicy own = policy_.of_member(fields()[i].name);
  const Limits& given = own.limits;
  if (summary.mismatches == excused_in(i) || entry.kind == ObjectKind::Attribute) return;
  std::string hint;
  if (fields()[i].method == Field::Method::Integers && !own.from_rule &&
      (given.rtol || given.scaled || given.ulp || given.rel_l2)) {
    hint = "only --atol loosens integers, unless a [[rule]] that matches them sets another tolerance";
  } else if (fields()[i].method == Field::Method::Bytes && fields()[i].reference->size == 1 &&
             sets_a_limit(given) && !given.bits) {
    hint = "bytes take no tolerance; if they are raw numbers, say which with --type or a rule";
  } else if (summary.mismatches_at_zero == summary.mismatches && (limits_[i].rtol || limits_[i].ulp) &&
             tolerances_[i].floor == 0) {
    hint = "every mismatch has a reference of 0, where only --atol or --scaled can apply";
  }
  if (!hint.empty() && std::find(entry.hints.begin(), entry.hints.end(), hint) == entry.hints.end())
    entry.hints.push_back(hint);
}

void ValueComparison::report(ArrayReport& entry) const {
  const bool by_member = fields().size() > 1 || (fields().size() == 1 && !fields()[0].name.empty());
  WorstElement worst;
  bool failed = false;
  std::uint64_t in_blank_blocks = 0;
  for (std::size_t i = 0; i < fields().size(); ++i) {
    ArrayReport part = report_field(i);
    entry.compared += part.compared;
    entry.mismatches += part.mismatches;
    entry.nonfinite_mismatches += part.nonfinite_mismatches;
    entry.fill_mismatches += part.fill_mismatches;
    entry.outliers += part.outliers;
    in_blank_blocks += tallies_[i].summary.in_blank_blocks;
    if (part.errors) merge_errors(entry.errors, *part.errors);
    WorstElement own_worst = tallies_[i].summary.worst;
    if (part.outliers > 0 && part.mismatches == 0) own_worst.rank = WorstElement::Rank::Passing;
    if (own_worst.beats(worst)) {
      worst = own_worst;
      entry.worst = part.worst;
    }
    for (const Reason reason : part.reasons) add_reason(entry, reason);
    failed = failed || !part.reasons.empty();
    add_hints(i, entry);
    if (!by_member) entry.limits = part.limits;
    if (by_member && (!part.reasons.empty() || policy_.lists_passing_members))
      entry.members.push_back(std::move(part));
  }
  entry.is_blank = entry.compared > 0 && in_blank_blocks == entry.compared;
  if (failed && entry.errors) entry.errors->limit_used.reset();
  if (entry.reasons == std::vector{Reason::Type} && pairing_.complete()) {
    entry.hints.emplace_back("the values pass; --allow-type-change lets them decide");
  }
}

bool add_failed_member(std::string name, Reason reason, const ValueComparison& values,
                       std::optional<unsigned> rank, ArrayReport& entry) {
  ArrayReport member{
      .name = std::move(name), .kind = ObjectKind::Member, .verdict = Verdict::Same, .origin = entry.origin};
  values.report(member);
  if (member.verdict == Verdict::Same) return false;
  if (member.origin) member.origin->rank = rank;
  if (entry.origin && entry.verdict == Verdict::Same) entry.origin->rank = rank;
  add_reason(entry, reason);
  entry.members.push_back(std::move(member));
  return true;
}

}  // namespace assay
