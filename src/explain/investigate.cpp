#include "explain/investigate.hpp"

#include <algorithm>
#include <cstring>

#include "core/derived_array.hpp"
#include "explain/evidence_wire.hpp"
#include "explain/examiner.hpp"
#include "explain/moves.hpp"

namespace assay::explain {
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
  Questions questions;
  std::optional<MoveGuess> move = std::nullopt;
  /// To probe a permutation with, if most cells differ.
  std::vector<Wanted> cells = {};
};

Guesses guess(const Subject& subject, const Pair<ArrayPtr>& arrays) {
  const Pair<std::unique_ptr<Reader>> readers{arrays[0]->reader(0), arrays[1]->reader(0)};
  const Sample sample = take_sample({arrays[0].get(), arrays[1].get()}, {readers[0].get(), readers[1].get()},
                                    subject.criterion, subject.worst);
  const std::vector<Guess> relations =
      guess_relations(sample, subject.criterion, {&arrays[0]->info().type, &arrays[1]->info().type});
  const bool is_related = !relations.empty() && relations[0].share > 0.5;
  const bool is_explained = is_related && relations[0].share > 0.9 && relations[0].relation.is_universal;
  const bool is_noise =
      sample.mismatch_share > 0.25 &&
      std::all_of(sample.mismatches.begin(), sample.mismatches.end(), [&](const Sample::Cell& cell) {
        return size_of(cell.candidate - cell.reference) < 1e-3 * sample.spread;
      });
  Guesses guesses{{.is_permuted = !is_explained && !is_noise}};
  if (sample.mismatch_share > 0.25 && !subject.index_in_whole)
    guesses.cells = wanted_cells(sample, subject.box);
  for (const Guess& related : relations) guesses.questions.relations.push_back(related.relation);
  const std::unique_ptr<Reader> other =
      arrays[0] == subject.reference ? nullptr : subject.reference->reader(0);
  guesses.move = guess_move(subject, other ? *other : *readers[0], sample,
                            is_related ? &relations[0].relation : nullptr);
  return guesses;
}

Evidence pass(const Subject& subject, const Pair<ArrayPtr>& arrays, const Questions& questions,
              const Resources& resources, const Ranks& ranks) {
  Evidence own;
  run_and_share_error(ranks, [&] {
    const Pair<const Array*> sides{arrays[0].get(), arrays[1].get()};
    own = examine(subject, sides, part_to_sweep(sides, resources.memory_bytes, ranks.rank(), ranks.size()),
                  questions, resources);
  });
  if (ranks.size() == 1) return own;
  Evidence all;
  for (const Evidence& part : gather(ranks, std::move(own)))
    all.merge(part, runs_to_keep(subject.reference->info().count(), resources.memory_bytes));
  return all;
}

}  // namespace

Evidence investigate(Subject subject, const Resources& resources, const Ranks& ranks) {
  const std::uint64_t cells = subject.candidate->info().count();
  const bool is_whole = cells == subject.reference->info().count();
  const bool is_reshaped = !subject.other_shape.empty();
  Pair<ArrayPtr> arrays;
  Guesses guesses;
  run_and_share_error(ranks, [&] {
    if (is_whole) subject.reference = loaded_if_small(subject.reference, resources.memory_bytes);
    subject.candidate = loaded_if_small(subject.candidate, resources.memory_bytes);
    if (is_reshaped) {
      guesses.move = guess_new_axes(subject);
    } else {
      arrays = {loaded_if_small(cropped(subject.reference, subject.box), resources.memory_bytes),
                subject.candidate};
      guesses = guess(subject, arrays);
    }
  });

  if (guesses.move) {
    Evidence evidence = pass(subject, undo(guesses.move->move, subject),
                             {.gross_error = guesses.move->gross_error}, resources, ranks);
    const std::uint64_t before = subject.mismatches > 0 ? subject.mismatches : cells;
    if (broadcast(ranks, evidence.gross <= before / 2)) {
      evidence.moves.push_back({guesses.move->move, before - evidence.gross});
      return evidence;
    }
  }
  if (is_reshaped) return {};
  Evidence evidence = pass(subject, arrays, guesses.questions, resources, ranks);
  run_and_share_error(ranks, [&] {
    if (guesses.cells.empty() || evidence.hashed_cells == 0 || (is_whole && evidence.hash_difference != 0))
      return;
    const std::unique_ptr<Reader> reader = subject.reference->reader(0);
    Probe reference(*subject.reference, *reader);
    evidence.reordering = find_reordering(guesses.cells, reference, subject.reference->info().shape);
  });
  return evidence;
}

}  // namespace assay::explain
