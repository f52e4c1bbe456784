// How the results of ranks are merged, and turned into an entry.

#include <algorithm>

#include "core/fail.hpp"
#include "core/reasons.hpp"
#include "engine/array_comparison.hpp"
#include "engine/entries.hpp"
#include "engine/explanation.hpp"
#include "engine/fitting.hpp"
#include "engine/mesh_findings.hpp"

namespace assay {
namespace {

long double largest_error(const ArrayReport& entry) {
  return entry.errors ? entry.errors->max_abs : entry.estimate ? entry.estimate->high : 0;
}

/// Equal copies have equal errors. Those that differ by less than this share of a failure do not explain it.
bool show_disagreement(const ArrayReport& worse, const ArrayReport& better) {
  constexpr long double kShare = 0.01;
  return worse.verdict == Verdict::Different && worse.errors && better.errors &&
         (worse.nonfinite_mismatches != better.nonfinite_mismatches ||
          (worse.nonfinite_mismatches == 0 &&
           largest_error(worse) - largest_error(better) > kShare * largest_error(worse)));
}

/// Copies and ghosts may repeat the array's outliers, and get its allowance for that. If it has none, they
/// get none, so that a dropped exchange of a few cells still fails.
Summaries as_copies(Summaries copies, const Summaries& owned, const ArrayReport& entry) {
  for (std::size_t i = 0; i < copies.fields.size(); ++i)
    copies.fields[i].summary.finite = entry.outliers > 0 ? owned.fields.at(i).summary.finite : 0;
  return copies;
}

}  // namespace

void ArrayComparison::merge(PartialResult other) {
  if (candidate_.distribution == Distribution::Replicated) return keep_worse_copy(std::move(other));
  result_.owned.merge(std::move(other.owned));
  result_.copies.merge(other.copies);
  result_.halo.merge(other.halo);
  result_.boundary.merge(other.boundary);
  result_.evidence.merge(other.evidence,
                         findings::runs_to_keep(candidate().count(), context_.resources.memory_bytes));
  if (!result_.fit) result_.fit = other.fit;
  if (result_.error.empty()) result_.error = std::move(other.error);
}

void ArrayComparison::keep_worse_copy(PartialResult other) {
  if (!other.rank) return;
  if (!result_.rank) {
    result_ = std::move(other);
    return;
  }
  Pair<ArrayReport> entries{ArrayReport{.verdict = Verdict::Same}, ArrayReport{.verdict = Verdict::Same}};
  judge(result_, entries[0]);
  judge(other, entries[1]);
  const auto badness = [](const ArrayReport& copy) {
    return std::tuple(copy.verdict, copy.reasons.size(), copy.nonfinite_mismatches > 0, largest_error(copy));
  };
  if (badness(entries[1]) > badness(entries[0])) {
    std::swap(result_, other);
    std::swap(entries[0], entries[1]);
  }
  result_.ranks_disagree =
      result_.ranks_disagree || other.ranks_disagree || show_disagreement(entries[0], entries[1]);
  // Each copy has a factor of its own. A pass shows any that it relied on.
  if (entries[0].verdict == Verdict::Same && result_.fit && result_.fit->factor == 1.0 && other.fit)
    result_.fit = other.fit;
}

bool ArrayComparison::has_ghosts() const {
  return !result_.halo.values.fields.empty() || !result_.boundary.values.fields.empty();
}

bool ArrayComparison::unjudged_copies_differ() const {
  if (candidate_.judges_copies || result_.copies.fields.empty()) return false;
  ArrayReport copies{.verdict = Verdict::Same};
  terms_.under_limits(result_.copies, result_.owned.values.scales()).report(copies);
  return copies.verdict != Verdict::Same;
}

bool ArrayComparison::has_failed() const {
  if (forms_differ_ || !result_.error.empty()) return true;
  const std::uint64_t allowed = outliers_allowed(policy_.limits.outliers, candidate().count());
  const auto has_mismatches = [&](const Summaries& summaries) {
    if (summaries.fields.empty()) return false;
    const Summary& summary = summaries.fields[0].summary;
    return summary.mismatches > allowed || summary.nonfinite_mismatches + summary.fill_mismatches > 0;
  };
  if (has_mismatches(result_.owned.values) || has_mismatches(result_.owned.mask) ||
      has_mismatches(result_.halo.values) || has_mismatches(result_.boundary.values) ||
      (candidate_.judges_copies && has_mismatches(result_.copies)))
    return true;
  // A norm can be judged only on the whole.
  if (cells() != candidate().count() || !reference_->may_fail(result_.owned) ||
      (reference_->values() && !policy_.limits.rel_l2 && !allows_outliers(policy_.limits)))
    return false;
  ArrayReport entry{.verdict = Verdict::Same};
  judge(entry);
  return entry.verdict != Verdict::Same;
}

void ArrayComparison::judge(const PartialResult& result, ArrayReport& entry) const {
  const bool is_comparable = reference_->compare_forms(terms_, entry);
  if (!result.error.empty()) return assay::add_error(entry, Error(result.error));
  if (!is_comparable) return;

  const std::size_t reasons_before = entry.reasons.size();
  reference_->judge(result.owned, terms_, entry);
  const bool owned_cells_pass =
      entry.reasons.size() == reasons_before && result.owned.cells == candidate().count();
  if (entry.origin && candidate_.distribution == Distribution::Replicated &&
      (reference_->values() || entry.verdict != Verdict::Same))
    entry.origin->rank = result.rank;
  if (!reference_->values()) return;

  if (candidate_.judges_copies && !result.copies.fields.empty()) {
    add_failed_member("shared copies", Reason::Copies,
                      terms_.under_limits(as_copies(result.copies, result.owned.values, entry),
                                          result.owned.values.scales()),
                      result.copies.worst_rank, entry);
  }
  const bool proves_cause = context_.explain && owned_cells_pass && entry.outliers == 0;
  for (const auto& [kind, ghosts] :
       {std::pair(Piece::Kind::Halo, result.halo), {Piece::Kind::Boundary, result.boundary}}) {
    GhostErrors judged = ghosts;
    judged.values = as_copies(ghosts.values, result.owned.values, entry);
    judge_ghosts(kind, judged, result.owned.values, terms_, proves_cause, entry);
  }
  note_fit(result.fit, policy_, entry);
}

void ArrayComparison::finish(ArrayReport& entry, const DescribeFailure& describe_failure) const {
  judge(entry);
  const ArrayPtr& reference = reference_->values();
  if (!context_.explain || !reference || entry.verdict != Verdict::Different) return;
  if (candidate_.distribution != Distribution::Shared) return explain_pieces(describe_failure, entry);

  const ArrayPtr candidate = as_judged(candidate_.values);
  const Pair<const Array*> arrays{reference.get(), candidate.get()};
  if (!compares_values_)
    return explain_shapes(arrays, terms_.pairing(), policy_, resources(), context_.ranks, entry);
  // Findings are worked out on the host, and a copy from a device costs far more than a comparison there.
  constexpr std::uint64_t kMaxDownloadBytes = 4 << 20;
  if (result_.owned.ran_on_a_device && cells() * reference->info().type.size > kMaxDownloadBytes) {
    entry.hints.emplace_back(
        "both arrays stay on their device; for findings, compare with a host copy of the reference");
    return;
  }
  const ValueComparison values = judged_terms().under_limits(result_.owned.values);
  explain_values(arrays, values, resources(), context_.ranks, describe_failure, entry);
  if (unstructured_places(*reference) != nullptr) explain_on_mesh(arrays, values, entry);
}

void ArrayComparison::explain_pieces(const DescribeFailure& describe_failure, ArrayReport& entry) const try {
  const PieceEvidence& pieces = result_.evidence;
  const std::vector<Field>& fields = terms_.pairing().fields();
  if (fields.size() != 1 || pieces.is_incomplete || !pieces.evidence || has_reason(entry, Reason::Layout))
    return;
  findings::FailureContext failure = setting_for(fields[0], candidate().shape, entry);
  if (compares_values_) failure.reference = reference_->values();
  failure.run.ranks = context_.ranks.size();
  failure.run.ranks_disagree = result_.ranks_disagree;
  failure.run.unjudged_copies_differ = unjudged_copies_differ();
  if (describe_failure) describe_failure(failure);
  add_findings(*pieces.evidence, failure, "", entry);
} catch (const std::exception&) {
  // The verdict stands without them.
}

}  // namespace assay
