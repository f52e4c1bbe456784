#include "findings/gather_evidence.hpp"

#include <algorithm>
#include <cstring>

#include "core/derived_array.hpp"
#include "findings/classifier.hpp"
#include "findings/evidence_wire.hpp"
#include "findings/rearrangements.hpp"

namespace assay::findings {
namespace {

/// A copy in memory if it is small, so that it is read and decoded once.
ArrayPtr loaded_if_small(const ArrayPtr& array, std::uint64_t memory_bytes) {
  const ArrayInfo& info = array->info();
  const std::uint64_t worthwhile = info.chunk.empty() ? 1 << 20 : 8 << 20;
  if (info.order == StorageOrder::Any && info.chunk.empty()) return array;
  if (info.count() > std::min(worthwhile, memory_bytes / 8) / info.type.size) return array;
  const auto copy = std::make_shared<Buffer>();
  const std::size_t size_bytes = info.count() * info.type.size;
  std::memcpy(copy->reserve(size_bytes), array->reader(0)->read(whole(info.shape)), size_bytes);
  return dense_array(info.type, info.shape, copy->data(), copy);
}

struct Guesses {
  Hypotheses hypotheses;
  std::optional<RearrangementGuess> rearrangement = std::nullopt;
  /// To probe a permutation with, if most cells differ.
  std::vector<ProbedCell> cells = {};
  double typical_magnitude = 0;
  /// Of the sampled mismatches, if there is a rearrangement.
  std::size_t distinct_values = 0;
};

Guesses guess(const FailedArray& failed, const Pair<ArrayPtr>& arrays) {
  const Pair<std::unique_ptr<Reader>> readers{arrays[0]->reader(0), arrays[1]->reader(0)};
  const Sample sample = take_sample({arrays[0].get(), arrays[1].get()}, {readers[0].get(), readers[1].get()},
                                    failed.tolerance, failed.worst);
  const std::vector<RelationGuess> relations =
      guess_relations(sample, failed, {&arrays[0]->info().type, &arrays[1]->info().type});
  const bool is_related = !relations.empty() && relations[0].share > 0.5;
  const bool is_explained = is_related && relations[0].share > 0.9 && relations[0].relation.is_universal;
  const auto are_errors_below = [&](double share_of_spread) {
    return sample.mismatch_share > 0.25 &&
           std::ranges::all_of(sample.mismatches, [&](const Sample::Cell& cell) {
             return size_of(cell.candidate - cell.reference) < share_of_spread * sample.spread;
           });
  };
  const bool is_noise = are_errors_below(1e-3);
  // A difference that doubles cannot hold leaves their hashes equal, as a permutation does.
  const bool is_hidden =
      std::any_of(sample.mismatches.begin(), sample.mismatches.end(),
                  [](const Sample::Cell& cell) { return cell.candidate == cell.reference; });
  Guesses guesses{{.is_permuted = !is_explained && !is_noise && !is_hidden}};
  guesses.typical_magnitude = sample.typical_magnitude;
  if (sample.mismatch_share > 0.25 && !failed.index_in_whole)
    guesses.cells = cells_to_probe(sample, failed.box);
  for (const RelationGuess& related : relations) guesses.hypotheses.relations.push_back(related.relation);
  if (are_errors_below(1e-11)) return guesses;  // Moving any real field by a cell changes it more.
  const std::unique_ptr<Reader> other = arrays[0] == failed.reference ? nullptr : failed.reference->reader(0);
  guesses.rearrangement = guess_rearrangement(failed, other ? *other : *readers[0], sample,
                                              is_related ? &relations[0].relation : nullptr);
  if (guesses.rearrangement) {
    std::vector<double> values;
    values.reserve(sample.mismatches.size());
    for (const Sample::Cell& cell : sample.mismatches) values.push_back(cell.candidate.real());
    guesses.distinct_values = count_distinct(std::move(values));
    // A piece may hold only a corner of a front, which any delay seems to shift.
    const bool is_piece = failed.box.extent != failed.reference->info().shape;
    if (is_piece && !guesses.rearrangement->rearrangement.shift.empty() && guesses.distinct_values < 8)
      guesses.rearrangement.reset();
  }
  return guesses;
}

Evidence pass(const FailedArray& failed, const Pair<ArrayPtr>& arrays, const Hypotheses& hypotheses,
              const Resources& resources, const Ranks& ranks) {
  Evidence own;
  run_and_share_error(ranks, [&] {
    const Pair<const Array*> sides{arrays[0].get(), arrays[1].get()};
    own = classify_mismatches(failed, sides,
                              part_to_sweep(sides, resources.memory_bytes, ranks.rank(), ranks.size()),
                              hypotheses, resources);
  });
  if (ranks.size() == 1) return own;
  Evidence all;
  for (const Evidence& part : gather(ranks, std::move(own)))
    all.merge(part, runs_to_keep(failed.reference->info().count(), resources.memory_bytes));
  return all;
}

}  // namespace

Evidence gather_evidence(FailedArray failed, const Resources& resources, const Ranks& ranks) {
  const std::uint64_t cells = failed.candidate->info().count();
  const bool is_whole = cells == failed.reference->info().count();
  const bool is_reshaped = !failed.other_shape.empty();
  Pair<ArrayPtr> arrays;
  Guesses guesses;
  run_and_share_error(ranks, [&] {
    if (is_whole) failed.reference = loaded_if_small(failed.reference, resources.memory_bytes);
    failed.candidate = loaded_if_small(failed.candidate, resources.memory_bytes);
    if (is_reshaped) {
      guesses.rearrangement = guess_new_axes(failed);
    } else {
      arrays = {loaded_if_small(cropped(failed.reference, failed.box), resources.memory_bytes),
                failed.candidate};
      guesses = guess(failed, arrays);
    }
  });

  if (guesses.rearrangement) {
    Evidence evidence = pass(failed, undo(guesses.rearrangement->rearrangement, failed),
                             {.large_error = guesses.rearrangement->large_error}, resources, ranks);
    const std::uint64_t before = failed.mismatches > 0 ? failed.mismatches : cells;
    if (broadcast(ranks, evidence.large_errors <= before / 2)) {
      evidence.rearrangements.push_back(
          {guesses.rearrangement->rearrangement, before - evidence.large_errors, guesses.distinct_values});
      return evidence;
    }
  }
  if (is_reshaped) return {};
  Evidence evidence = pass(failed, arrays, guesses.hypotheses, resources, ranks);
  evidence.typical_magnitude = guesses.typical_magnitude;
  run_and_share_error(ranks, [&] {
    if (guesses.cells.empty() || evidence.hashed_cells == 0 || (is_whole && evidence.hash_difference != 0))
      return;
    const std::unique_ptr<Reader> reader = failed.reference->reader(0);
    Probe reference(*failed.reference, *reader);
    evidence.reordering = find_reordering(guesses.cells, reference, failed.reference->info().shape);
  });
  return evidence;
}

}  // namespace assay::findings
