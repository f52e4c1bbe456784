#include "diff/array_diff.hpp"

#include <algorithm>

#include "compare/comparer.hpp"

namespace assay {
namespace {

bool is_positive(std::optional<double> limit) { return limit.value_or(0) > 0; }

Limits limits_for_field(const Field& field, const Policy& policy) {
  if (!field.takes_limits())
    return {.forbid_nan = policy.limits.forbid_nan, .allow_type_change = policy.limits.allow_type_change};
  return field.method == Field::Method::Integers && !policy.from_rule ? limits_for_integers(policy.limits)
                                                                      : policy.limits;
}

/// The values in one element, for types without sequences.
std::uint64_t values_in(const DataType& type) {
  if (type.kind == DataType::Kind::Array) return element_count(type.shape) * values_in(type.children[0]);
  std::uint64_t count = type.kind == DataType::Kind::Compound ? 0 : 1;
  for (const DataType& member : type.children) count += values_in(member);
  return count;
}

std::optional<double> limit_used(const Summary& summary, const Tolerance& tolerance, const Limits& limits,
                                 long double rel_l2) {
  if (!sets_a_limit(limits) || limits.bits) return std::nullopt;
  double used = 0;
  if (tolerance.has_several_terms()) {
    used = summary.limit_used;
  } else if (tolerance.floor > 0) {
    used = static_cast<double>(summary.max_abs / tolerance.floor);
  } else if (tolerance.rtol > 0) {
    used = summary.max_rel / tolerance.rtol;
  } else if (tolerance.ulp.value_or(0) > 0) {
    used = static_cast<double>(summary.max_ulp) / static_cast<double>(*tolerance.ulp);
  }
  if (is_positive(limits.rel_l2)) used = std::max(used, static_cast<double>(rel_l2 / *limits.rel_l2));
  return std::min(used, 1.0);
}

void merge_errors(std::optional<Errors>& total, const Errors& part) {
  if (!total) total = part;
  total->max_abs = std::max(total->max_abs, part.max_abs);
  total->max_rel = std::max(total->max_rel, part.max_rel);
  total->max_ulp = std::max(total->max_ulp, part.max_ulp);
  total->rel_l2 = std::max(total->rel_l2, part.rel_l2);
  total->limit_used = std::max(total->limit_used, part.limit_used);
}

/// The values of two arrays of one shape, field by field.
class ValueComparison {
 public:
  ValueComparison(const Pair<const Array*>& arrays, const TypePairing& pairing, const Policy& policy,
                  const Resources& resources)
      : arrays_(arrays), pairing_(pairing), policy_(policy), resources_(resources) {
    for (const Field& field : pairing.fields()) limits_.push_back(limits_for_field(field, policy));
  }

  void run(ArrayReport& entry) {
    const bool needs_values =
        policy_.limits.forbid_nan && std::any_of(fields().begin(), fields().end(), [](const Field& field) {
          return field.reference->number.is_float();
        });
    for (const Limits& limits : limits_) {
      tolerances_.push_back(is_positive(limits.scaled) ? measuring_tolerance(limits)
                                                       : tolerance_for(limits, 0));
    }
    if (!needs_values && have_equal_chunks(arrays_, resources_)) {
      tallies_.resize(fields().size());
      entry.compared = arrays_[0]->info().count() * values_in(arrays_[0]->info().type);
    } else {
      tally();
      if (!settle_scales()) tally();
    }
    report(entry);
  }

 private:
  [[nodiscard]] const std::vector<Field>& fields() const { return pairing_.fields(); }

  void tally() {
    const Shape& shape = arrays_[0]->info().shape;
    tallies_.assign(fields().size(), {});
    const auto merge = [this](const Comparer& comparer, std::uint64_t copies) {
      for (std::size_t i = 0; i < tallies_.size(); ++i) tallies_[i].merge(comparer.tallies()[i], copies);
    };
    std::vector<std::unique_ptr<Comparer>> comparers(resources_.workers.count());
    std::optional<std::pair<Comparer, std::uint64_t>> unwritten;
    sweep(arrays_, resources_, [&](const BlockPair& block) {
      std::unique_ptr<Comparer>& own = comparers[block.worker];
      if (!own) own = std::make_unique<Comparer>(pairing_, tolerances_);
      Comparer& comparer =
          block.copies == 1 ? *own : unwritten.emplace(Comparer(pairing_, tolerances_), block.copies).first;
      comparer.add(block.box, shape, block.data[0], block.data[1]);
    });
    for (const auto& comparer : comparers) {
      if (comparer) merge(*comparer, 1);
    }
    if (unwritten) merge(unwritten->first, unwritten->second);
  }

  /// Gives `scaled` its scale, which the first pass measured. True if that pass shows all that a second
  /// would: when no error reaches the part of the limit that is the same for every element.
  bool settle_scales() {
    bool settled = true;
    for (std::size_t i = 0; i < fields().size(); ++i) {
      if (!is_positive(limits_[i].scaled)) continue;
      const Summary& summary = tallies_[i].summary;
      const Tolerance& tolerance = tolerances_[i] = tolerance_for(limits_[i], summary.largest_reference);
      settled = settled && (summary.max_abs == 0 ||
                            (summary.max_abs < tolerance.floor && !tolerance.has_several_terms()));
    }
    return settled;
  }

  [[nodiscard]] ArrayReport report_field(std::size_t i) const {
    const Summary& summary = tallies_[i].summary;
    ArrayReport part{.name = fields()[i].name,
                     .kind = ObjectKind::Member,
                     .verdict = Verdict::Same,
                     .limits = limits_[i],
                     .compared = summary.compared,
                     .mismatches = summary.mismatches,
                     .nonfinite_mismatches = summary.nonfinite_mismatches};
    if (summary.mismatches > 0) add_reason(part, Reason::Values);
    if (summary.worst.rank != WorstElement::Rank::None) {
      part.worst = tallies_[i].worst;
      part.worst->index = coordinates_of(summary.worst.index, arrays_[0]->info().shape);
    }
    if (!fields()[i].takes_limits()) return part;

    const long double rel_l2 = summary.error_squares.norm_over(summary.reference_squares);
    if (limits_[i].rel_l2 && rel_l2 > *limits_[i].rel_l2) add_reason(part, Reason::Norm);
    part.errors = {
        static_cast<long double>(summary.max_abs), summary.max_rel, summary.max_ulp, rel_l2,
        part.reasons.empty() ? limit_used(summary, tolerances_[i], limits_[i], rel_l2) : std::nullopt};
    return part;
  }

  void add_hints(std::size_t i, ArrayReport& entry) const {
    const Summary& summary = tallies_[i].summary;
    const Limits& given = policy_.limits;
    if (summary.mismatches == 0 || entry.kind == ObjectKind::Attribute) return;
    std::string hint;
    if (fields()[i].method == Field::Method::Integers && !policy_.from_rule &&
        (given.rtol || given.scaled || given.ulp || given.rel_l2)) {
      hint = "only --atol loosens integers, unless a [[rule]] that matches them sets another limit";
    } else if (summary.mismatches_at_zero == summary.mismatches && (limits_[i].rtol || limits_[i].ulp) &&
               tolerances_[i].floor == 0) {
      hint = "every mismatch has a reference of 0, where only --atol or --scaled can apply";
    }
    if (!hint.empty() && std::find(entry.hints.begin(), entry.hints.end(), hint) == entry.hints.end())
      entry.hints.push_back(hint);
  }

  void report(ArrayReport& entry) const {
    const bool by_member = fields().size() > 1 || (fields().size() == 1 && !fields()[0].name.empty());
    WorstElement worst;
    bool failed = false;
    for (std::size_t i = 0; i < fields().size(); ++i) {
      ArrayReport part = report_field(i);
      entry.compared += part.compared;
      entry.mismatches += part.mismatches;
      entry.nonfinite_mismatches += part.nonfinite_mismatches;
      if (part.errors) merge_errors(entry.errors, *part.errors);
      if (tallies_[i].summary.worst.beats(worst)) {
        worst = tallies_[i].summary.worst;
        entry.worst = part.worst;
      }
      for (const Reason reason : part.reasons) add_reason(entry, reason);
      failed = failed || !part.reasons.empty();
      add_hints(i, entry);
      if (!by_member) entry.limits = part.limits;
      if (by_member && !part.reasons.empty()) entry.members.push_back(std::move(part));
    }
    if (failed && entry.errors) entry.errors->limit_used.reset();
  }

  const Pair<const Array*>& arrays_;
  const TypePairing& pairing_;
  const Policy& policy_;
  const Resources& resources_;
  /// One of each for each field.
  std::vector<Limits> limits_;
  std::vector<Tolerance> tolerances_;
  std::vector<Tally> tallies_;
};

}  // namespace

Description describe(const ArrayInfo& info) {
  return {info.type.name(), info.shapeless ? std::nullopt : std::optional(info.shape)};
}

std::uint64_t compare_arrays(const Pair<const Array*>& arrays, const Policy& policy,
                             const Resources& resources, ArrayReport& entry) {
  const ArrayInfo& reference = arrays[0]->info();
  const ArrayInfo& candidate = arrays[1]->info();
  entry.reference = describe(reference);
  entry.candidate = describe(candidate);
  entry.limits = policy.limits;

  const TypePairing pairing(reference.type, candidate.type);
  const bool same_shape = entry.reference->shape == entry.candidate->shape;
  if (!same_shape) add_reason(entry, Reason::Shape);
  if (!pairing.complete() || (!pairing.same_type() && !policy.limits.allow_type_change)) {
    add_reason(entry, Reason::Type);
    if (entry.message.empty()) entry.message = pairing.difference();
  }
  if (!same_shape || pairing.fields().empty()) return 0;
  try {
    ValueComparison(arrays, pairing, policy, resources).run(entry);
  } catch (const std::exception& error) {
    add_error(entry, error);
    return 0;
  }
  if (entry.reasons == std::vector{Reason::Type} && pairing.complete()) {
    entry.hints.emplace_back("the values pass; --allow-type-change lets them decide");
  }
  return reference.count() * reference.type.size;
}

void add_reason(ArrayReport& entry, Reason reason) {
  const auto place = std::lower_bound(entry.reasons.begin(), entry.reasons.end(), reason);
  if (place == entry.reasons.end() || *place != reason) entry.reasons.insert(place, reason);
  entry.verdict = std::max(entry.verdict, Verdict::Different);
}

void add_error(ArrayReport& entry, const std::exception& error) {
  if (entry.verdict == Verdict::Error) return;
  entry.verdict = Verdict::Error;
  entry.message =
      dynamic_cast<const std::bad_alloc*>(&error) != nullptr ? "there is not enough memory" : error.what();
}

}  // namespace assay
