#include "engine/piece_findings.hpp"

#include <algorithm>

#include "engine/explanation.hpp"
#include "engine/piece_store.hpp"
#include "findings/gather_evidence.hpp"

namespace assay {

void PieceEvidence::examine(const ArrayPtr& reference, const Piece& piece, const ValueComparison& values,
                            const Context& context) try {
  std::optional<findings::FailedArray> failed =
      failure_in(values, 0, piece.box.extent == reference->info().shape);
  if (!failed) return;
  const AlignedPiece aligned(reference, piece, piece.values);
  failed->reference = piece.ids ? aligned.arrays[0] : reference;
  failed->candidate = piece.values;
  failed->box = piece.box;
  failed->parts = context.ranks.size();
  Shape& worst = failed->worst;
  for (std::size_t axis = 0; axis < worst.size(); ++axis) worst[axis] -= piece.box.start[axis];
  if (piece.ids) {
    failed->index_in_whole = aligned.index_in_whole;
    worst[0] =
        static_cast<std::uint64_t>(std::ranges::lower_bound(aligned.ids, worst[0]) - aligned.ids.begin());
  }

  const std::uint64_t memory_bytes = context.resources.memory_bytes;
  PieceEvidence found{findings::gather_evidence(*std::move(failed), context.resources, *single_process())};
  if (context.store != nullptr) {
    std::uint64_t& runs_held = context.store->held().mismatch_runs;
    runs_held += found.evidence->runs();
    if (runs_held > memory_bytes / 4 / sizeof(findings::MismatchRun)) found.evidence->forget_runs();
  }
  merge(found, findings::runs_to_keep(reference->info().count(), memory_bytes, context.ranks.size()));
} catch (const std::exception&) {
  is_incomplete = true;
}

void PieceEvidence::examine_shape(const ArrayPtr& reference, const Piece& piece, const Terms& terms,
                                  const Context& context) try {
  std::optional<findings::FailedArray> failed =
      shapes_in(terms.pairing(), terms.policy(), reference->info().shape, terms.candidate().shape);
  if (!failed || piece.ids) return;
  failed->reference = reference;
  failed->candidate = piece.values;
  failed->box = piece.box;
  PieceEvidence found{findings::gather_evidence(*std::move(failed), context.resources, *single_process())};
  found.is_incomplete = found.evidence->rearrangements.empty();
  found.evidence->forget_runs();
  merge(found, 0);
} catch (const std::exception&) {
  is_incomplete = true;
}

void PieceEvidence::merge(const PieceEvidence& other, std::size_t max_runs) {
  is_incomplete = is_incomplete || other.is_incomplete;
  if (other.evidence) (evidence ? *evidence : evidence.emplace()).merge(*other.evidence, max_runs);
}

}  // namespace assay
