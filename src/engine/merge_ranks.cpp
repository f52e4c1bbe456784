// The messages that complete the comparisons of several arrays: at most one round for factors, one for
// scales, and one for the results.

#include "core/fail.hpp"
#include "core/reduce.hpp"
#include "engine/array_comparison.hpp"
#include "engine/fitting.hpp"
#include "engine/shared_factors.hpp"
#include "engine/tally_wire.hpp"
#include "findings/evidence_wire.hpp"

namespace assay {

ASSAY_SEND_MEMBERS(GhostLayer, side, depth)
ASSAY_SEND_BYTES(GhostErrors::Layer)
ASSAY_SEND_MEMBERS(GhostErrors, values, layers)
ASSAY_SEND_MEMBERS(PieceEvidence, evidence, is_incomplete)
ASSAY_SEND_MEMBERS(PartialResult, owned, copies, halo, boundary, evidence, fit, rank, ranks_disagree, error)

namespace {

struct Scale {
  Quad largest;
};
ASSAY_SEND_BYTES(Scale)

}  // namespace

void merge_ranks(std::span<ArrayComparison* const> comparisons, const Ranks& ranks,
                 SharedFactors* shared_factors) {
  if (comparisons.empty()) return;
  using Need = ArrayComparison::Need;
  const auto greatest_need = [&] {
    Need need = Need::Nothing;
    for (const ArrayComparison* comparison : comparisons)
      need = std::max(need, comparison->needs_another_pass());
    return static_cast<Need>(allreduce_max(ranks, static_cast<std::int64_t>(need)));
  };
  const auto on_each = [&](const auto& work) {
    for (std::size_t i = 0; i < comparisons.size(); ++i) {
      try {
        work(*comparisons[i], i);
      } catch (const std::exception& error) {
        comparisons[i]->add_error(error);
      }
    }
  };

  Need need = greatest_need();
  if (need == Need::Factor) {
    std::vector<std::vector<OverlapSums::Bin>> overlaps;
    for (const ArrayComparison* comparison : comparisons) overlaps.push_back(comparison->overlap_);
    overlaps = broadcast(
        ranks, reduce(ranks, std::move(overlaps), [&](auto& own, const auto& other) {
          for (std::size_t i = 0; i < own.size(); ++i) {
            // A replicated array counts once in its group's sums, however many ranks hold it.
            if (own[i].empty() || comparisons[i]->candidate_.distribution != Distribution::Replicated)
              own[i] = merged_bins(own[i], other[i]);
          }
        }));
    const auto lacks_factor = [](const ArrayComparison& own) { return own.takes_a_factor_ && !own.fit_; };
    on_each([&](const ArrayComparison& own, std::size_t i) {
      if (!lacks_factor(own) || !own.policy_.equivalence.shared) return;
      if (shared_factors == nullptr) fail("its group has no factor; this is a bug in Assay");
      shared_factors->add(own.candidate_.sharing_group, own.policy_.equivalence, own.candidate_.path,
                          total_of(overlaps[i]));
    });
    on_each([&](ArrayComparison& own, std::size_t i) {
      const Equivalence& equivalence = own.policy_.equivalence;
      if (!lacks_factor(own) || (equivalence.shared && shared_factors == nullptr)) return;
      own.use_fit(equivalence.shared ? shared_factors->fit(own.candidate_.sharing_group, equivalence)
                                     : fit_for(equivalence, overlaps[i]));
    });
    need = greatest_need();
  }

  if (need == Need::Scale) {
    std::vector<std::vector<Scale>> scales(comparisons.size());
    on_each([&](const ArrayComparison& own, std::size_t i) {
      for (const Quad largest : own.measured_scales()) scales[i].push_back({largest});
    });
    scales = broadcast(ranks, reduce(ranks, std::move(scales), [](auto& own, const auto& other) {
                         for (std::size_t i = 0; i < own.size(); ++i) {
                           own[i].resize(std::max(own[i].size(), other[i].size()));
                           for (std::size_t field = 0; field < other[i].size(); ++field)
                             own[i][field].largest = std::max(own[i][field].largest, other[i][field].largest);
                         }
                       }));
    on_each([&](ArrayComparison& own, std::size_t i) {
      std::vector<Quad> largest;
      for (const Scale& scale : scales[i]) largest.push_back(scale.largest);
      own.use_scales(std::move(largest));
    });
  }

  if (ranks.size() == 1) return;
  const auto results = [&] {
    std::vector<PartialResult> own;
    for (const ArrayComparison* comparison : comparisons) own.push_back(comparison->result_);
    return serialized(own);
  };
  reduce_bytes(ranks, results, [&](std::string message) {
    auto others = deserialized<std::vector<PartialResult>>(std::move(message));
    for (std::size_t i = 0; i < comparisons.size(); ++i) comparisons[i]->merge(std::move(others.at(i)));
  });
  for (ArrayComparison* comparison : comparisons) {
    if (comparison->candidate_.distribution == Distribution::Shared)
      comparison->result_ = broadcast(ranks, std::move(comparison->result_));
  }
}

}  // namespace assay
