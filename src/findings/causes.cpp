#include "findings/causes.hpp"

#include <cmath>

#include "findings/cause_tests.hpp"
#include "findings/limit_advice.hpp"

namespace assay::findings {
namespace {

/// Tries the causes, from those with the most specific evidence to those with the least.
class CauseSearch {
 public:
  CauseSearch(const Symptoms& symptoms, const Observations& seen, RoundingVerdict rounding)
      : symptoms_(symptoms), seen_(seen), context_(seen.context()), rounding_(rounding) {}

  [[nodiscard]] std::optional<Proof> run() const {
    if (context_.run.ranks_disagree && rounding_ != RoundingVerdict::Rounding) return ranks_disagree();
    if (std::optional<Proof> proof = by_rounding()) return proof;
    // Whatever the values show may have come from the earlier failure.
    if (context_.run.follows_a_failure) return std::nullopt;
    if (seen_.cells().empty()) return by_order();
    std::optional<Proof> observation;
    if (rounding_ != RoundingVerdict::Confined) {
      if (std::optional<Proof> proof = prove_garbage(seen_)) return proof;
      observation = prove_stale(seen_);
      if (observation && observation->cause) return observation;
    }
    // Cells that kept their values look like a fault in any place, so only a race is still worth testing.
    std::optional<Proof> proof = observation ? by_race() : by_values_or_places();
    return proof ? proof : observation;
  }

 private:
  [[nodiscard]] std::optional<Proof> by_values_or_places() const {
    if (rounding_ == RoundingVerdict::Confined) return std::nullopt;
    for (const auto test : {&CauseSearch::by_zeros, &CauseSearch::by_narrow_values, &CauseSearch::by_relation,
                            &CauseSearch::by_order}) {
      if (std::optional<Proof> proof = (this->*test)()) return proof;
    }
    for (const auto test : {prove_halo_or_boundary, prove_factor, prove_single_precision, prove_misplaced}) {
      if (std::optional<Proof> proof = test(seen_)) return proof;
    }
    return by_race();
  }

  /// The finding of one of these kinds, if it accounts for nearly all the mismatches that are not rounding.
  [[nodiscard]] const Finding* dominant(std::initializer_list<FindingKind> kinds) const {
    const std::uint64_t all = seen_.cells().empty() ? symptoms_.mismatches : seen_.count();
    for (const Finding& finding : symptoms_.findings) {
      if (std::find(kinds.begin(), kinds.end(), finding.kind) != kinds.end() && 10 * finding.count >= 9 * all)
        return &finding;
    }
    return nullptr;
  }

  [[nodiscard]] Proof ranks_disagree() const {
    return {Cause::RanksDisagree,
            {.kind = FindingKind::Replicas,
             .text = "each rank checks this whole, and their values differ from each other",
             .count = symptoms_.mismatches,
             .next_step = "look for a reduction or a broadcast that is missing"}};
  }

  /// Values of a narrow type that the array is declared to have are rounding too.
  [[nodiscard]] std::optional<Proof> by_rounding() const {
    const Finding* finding = dominant({FindingKind::Rounding, FindingKind::Precision});
    if (finding == nullptr || rounding_ != RoundingVerdict::Rounding) return std::nullopt;
    Proof proof{Cause::Rounding, *finding};
    proof.finding.rule = smallest_limit(context_);
    proof.finding.next_step = proof.finding.rule.empty()
                                  ? "set a tolerance that allows for rounding"
                                  : "the smallest tolerance that passes is " + proof.finding.rule;
    return proof;
  }

  [[nodiscard]] std::optional<Proof> by_narrow_values() const {
    const Finding* finding = dominant({FindingKind::Precision});
    if (finding == nullptr ||
        std::ldexp(1.0, 1 - static_cast<int>(finding->details.at("digits")[0])) <= context_.epsilon)
      return std::nullopt;
    return Proof{Cause::SinglePrecision, *finding};
  }

  /// A limiter or a boundary condition can give 0 too, but not in a solid box or on a grid.
  [[nodiscard]] std::optional<Proof> by_zeros() const {
    const Finding* finding = dominant({FindingKind::Zeros});
    if (finding == nullptr) return std::nullopt;
    Proof proof{Cause::Unwritten, *finding};
    proof.finding.next_step = "look for a loop, launch, copy or write that stops early or is left out";
    if (10 * context_.result.fill_mismatches >= 9 * finding->count) return proof;
    if ((seen_.confinement() && seen_.confinement()->depth() <= kThinBand) || seen_.count() < 8)
      return std::nullopt;
    if (const std::string ends = block_ends_text(seen_); !ends.empty()) {
      proof.cause = Cause::Bounds;
      proof.evidence = "they lie in " + ends;
      proof.finding.next_step = "check the bounds of the loop along that axis, and its remainder loop";
      return proof;
    }
    const bool is_all_zero = std::abs(context_.result.errors.value_or(Errors()).rel_l2 - 1) < 1e-9L;
    return is_all_zero || seen_.fill_a_box() || dominant({FindingKind::Grid}) != nullptr
               ? std::optional(proof)
               : std::nullopt;
  }

  /// One value on a line is no evidence, unless the whole array has it.
  [[nodiscard]] std::optional<Proof> by_relation() const {
    const Finding* finding =
        dominant({FindingKind::Scaled, FindingKind::Offset, FindingKind::Phase, FindingKind::Conjugate});
    if (finding == nullptr || !symptoms_.has_universal_relation) return std::nullopt;
    std::vector<double> values;
    for (const ObservedCell& cell : seen_.cells()) {
      if (is_finite(cell.reference)) values.push_back(size_of(cell.reference));
    }
    if (count_distinct(std::move(values)) < 2 && 2 * seen_.count() < element_count(context_.shape))
      return std::nullopt;
    const bool is_literal = finding->kind == FindingKind::Scaled &&
                            finding->details.at("factor").size() == 1 &&
                            dominant({FindingKind::Offset}) == nullptr &&
                            is_float_rounding(finding->details.at("factor")[0], context_.epsilon);
    if (!is_literal) return Proof{Cause::Constant, *finding};
    Proof proof{Cause::SinglePrecision, *finding, "that differs from 1 by the rounding of an f32"};
    proof.finding.rule.clear();
    return proof;
  }

  /// A sharp front that is one cell late is a shift too, but it moves only a value or two.
  [[nodiscard]] std::optional<Proof> by_order() const {
    const Finding* finding = dominant(
        {FindingKind::Shifted, FindingKind::Transposed, FindingKind::Permuted, FindingKind::Byteswapped});
    if (finding == nullptr) return std::nullopt;
    std::vector<double> values;
    for (const ObservedCell& cell : seen_.cells()) {
      if (is_finite(cell.candidate)) values.push_back(cell.candidate.real());
    }
    const bool may_be_physics =
        finding->kind == FindingKind::Shifted || finding->kind == FindingKind::Permuted;
    if (may_be_physics && std::max(symptoms_.moved_values, count_distinct(std::move(values))) < 4)
      return std::nullopt;
    return Proof{Cause::Layout, *finding};
  }

  /// Cells that recur at a fixed distance are scattered too, but no race picks them.
  [[nodiscard]] std::optional<Proof> by_race() const {
    const auto is_grid = [](const Finding& finding) { return finding.kind == FindingKind::Grid; };
    return std::any_of(symptoms_.findings.begin(), symptoms_.findings.end(), is_grid) ? std::nullopt
                                                                                      : prove_race(seen_);
  }

  const Symptoms& symptoms_;
  const Observations& seen_;
  const FailureContext& context_;
  RoundingVerdict rounding_;
};

bool have_one_factor(const Finding& first, const Finding& second) {
  constexpr double kAlike = 1e-3;
  if (first.kind != FindingKind::Scaled || second.kind != FindingKind::Scaled) return false;
  const double factor = first.details.at("factor")[0];
  return std::abs(factor - second.details.at("factor")[0]) <= kAlike * std::abs(factor - 1);
}

/// The largest finding of the same kind, or else this one, added after the others.
Finding& find_or_add(Symptoms& symptoms, const Finding& wanted) {
  std::vector<Finding>& findings = symptoms.findings;
  const auto same = std::find_if(findings.begin(), findings.end(), [&](const Finding& finding) {
    return finding.kind == wanted.kind &&
           (2 * finding.count >= wanted.count || have_one_factor(finding, wanted));
  });
  if (same != findings.end() && (wanted.kind != FindingKind::Scaled || 10 * same->count >= 9 * wanted.count))
    return *same;
  // A block with a single value shows no factor by itself, and would otherwise seem to have a fault of its
  // own.
  if (same != findings.end())
    std::erase_if(findings, [](const Finding& finding) { return finding.kind != FindingKind::Rounding; });
  const std::uint64_t before = findings.empty() ? symptoms.mismatches : findings.back().remaining;
  std::uint64_t explained = wanted.count;
  for (const Finding& finding : findings)
    explained += finding.kind == FindingKind::Rounding ? finding.count : 0;
  Finding& added = findings.emplace_back(wanted);
  added.remaining = std::min(before, symptoms.mismatches - std::min(symptoms.mismatches, explained));
  return added;
}

}  // namespace

std::vector<Finding> with_cause(Symptoms symptoms, const Observations& seen, RoundingVerdict rounding) {
  const std::optional<Proof> proof = CauseSearch(symptoms, seen, rounding).run();
  if (!proof && seen.context().run.follows_a_failure) {
    for (Finding& finding : symptoms.findings) mark_as_inherited(finding);
  }
  if (!proof && !seen.context().run.follows_a_failure && seen.context().is_captured && !seen.confinement()) {
    // Wherever a wide fault crosses a wall or a seam, some of its mismatches lie there.
    for (Finding& finding : symptoms.findings) {
      if ((finding.kind == FindingKind::Edges || finding.kind == FindingKind::Seams) &&
          10 * finding.count < 9 * seen.count())
        finding.next_step.clear();
    }
  }
  if (!proof) return std::move(symptoms.findings);
  Finding& shown = find_or_add(symptoms, proof->finding);
  for (Finding& other : symptoms.findings) {
    if (&other == &shown || (!proof->cause && other.kind != FindingKind::Isolated)) continue;
    other.next_step.clear();
    other.rule.clear();
  }
  shown.cause = proof->cause;
  shown.rule = proof->finding.rule;
  shown.next_step = proof->cause == Cause::SinglePrecision && shown.kind != FindingKind::Precision
                        ? "look for a constant that is written or stored in single precision"
                        : proof->finding.next_step;
  if (!proof->evidence.empty()) shown.text += "; " + proof->evidence;
  return std::move(symptoms.findings);
}

void mark_as_inherited(Finding& finding) {
  if (finding.cause == Cause::Rounding || finding.cause == Cause::RanksDisagree) return;
  finding.cause.reset();
  finding.rule.clear();
  finding.next_step =
      "these errors may come from an earlier failure; start with the first, or run with --resync";
}

}  // namespace assay::findings
