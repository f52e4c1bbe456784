#include "capture/witness.hpp"

#include "capture/rows.hpp"
#include "engine/explanation.hpp"
#include "findings/gather_evidence.hpp"

namespace assay::capture {

void Witness::see(const Claim& claim, Testimony& testimony) const {
  if (!is_wanted_ || claim.boxes.empty()) return;
  if (testimony.blocks.empty() || testimony.blocks.back() != claim.boxes.back())
    testimony.blocks.push_back(claim.boxes.back());
}

void Witness::examine(const ArrayPtr& reference, const ArrayPtr& candidate, const Piece& piece,
                      const ValueComparison& values, const Resources& resources, Testimony& testimony) try {
  if (!is_wanted_ || piece.is_copy) return;
  const Shape& shape = reference->info().shape;
  std::optional<findings::FailedArray> subject = failure_in(values, 0, piece.box.extent == shape);
  if (!subject) return;
  subject->reference = reference;
  subject->candidate = candidate;
  subject->box = piece.box;
  subject->parts = ranks_;
  for (std::size_t axis = 0; axis < subject->worst.size(); ++axis)
    subject->worst[axis] -= piece.box.start[axis];

  const std::unique_ptr<Reader> reader = piece.ids ? piece.ids->reader(0) : nullptr;
  if (piece.ids) {
    const std::span ids(reinterpret_cast<const std::uint64_t*>(reader->read(whole(piece.ids->info().shape))),
                        piece.box.extent[0]);
    const std::uint64_t per_row = element_count(piece.box.extent) / ids.size();
    subject->reference = rows_of(*reference, ids);
    subject->index_in_whole = [=](std::uint64_t index) {
      return ids[index / per_row] * per_row + index % per_row;
    };
    subject->worst[0] =
        static_cast<std::uint64_t>(std::lower_bound(ids.begin(), ids.end(), subject->worst[0]) - ids.begin());
  }
  findings::Evidence evidence = findings::gather_evidence(*std::move(subject), resources, *single_process());
  // A step may fail in any number of arrays.
  runs_held_ += evidence.runs();
  if (runs_held_ > resources.memory_bytes / 4 / sizeof(findings::MismatchRun)) evidence.forget_runs();
  (testimony.evidence ? *testimony.evidence : testimony.evidence.emplace())
      .merge(evidence, findings::runs_to_keep(reference->info().count(), resources.memory_bytes, ranks_));
} catch (const std::exception&) {
  testimony.is_incomplete = true;
}

void Witness::examine_shape(const ArrayPtr& reference, const Claim& claim, const Piece& piece,
                            const Policy& policy, const Resources& resources, Testimony& testimony) const
    try {
  if (!is_wanted_ || piece.is_copy || piece.ids) return;
  const TypePairing pairing(reference->info().type, claim.info.type);
  std::optional<findings::FailedArray> subject =
      shapes_in(pairing, policy, reference->info().shape, claim.info.shape);
  if (!subject) return;
  subject->reference = reference;
  subject->candidate = piece.values;
  subject->box = piece.box;
  subject->other_shape = claim.info.shape;
  findings::Evidence evidence = findings::gather_evidence(*std::move(subject), resources, *single_process());
  testimony.is_incomplete = testimony.is_incomplete || evidence.rearrangements.empty();
  evidence.forget_runs();
  (testimony.evidence ? *testimony.evidence : testimony.evidence.emplace()).merge(evidence, 0);
} catch (const std::exception&) {
  testimony.is_incomplete = true;
}

void conclude(const Claim& claim, const DataType& reference, const std::vector<const Testimony*>& by_rank,
              std::uint64_t memory_bytes, ArrayReport& entry) {
  const TypePairing pairing(reference, claim.info.type);
  if (entry.verdict != Verdict::Different || pairing.fields().size() != 1 || !claim.fault.empty()) return;
  findings::FailureContext setting = setting_for(pairing.fields()[0], claim.info.shape, entry);
  setting.style = claim.style;
  setting.is_captured = true;
  findings::Evidence evidence;
  for (unsigned rank = 0; rank < by_rank.size(); ++rank) {
    const Testimony* testimony = by_rank[rank];
    // Of the ranks' copies of a whole array, the report shows one.
    if (testimony == nullptr || (claim.kind == Claim::Kind::Whole && rank != entry.origin->rank.value_or(0)))
      continue;
    if (testimony->is_incomplete) return;
    setting.blocks.insert(setting.blocks.end(), testimony->blocks.begin(), testimony->blocks.end());
    setting.block_ranks.resize(setting.blocks.size(), rank);
    if (testimony->evidence)
      evidence.merge(*testimony->evidence, findings::runs_to_keep(claim.info.count(), memory_bytes));
  }
  add_findings(std::move(evidence), setting, "", entry);
}

}  // namespace assay::capture
