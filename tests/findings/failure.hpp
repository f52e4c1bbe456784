#pragma once

// Explains a failure of arrays in memory as a verified program would: block by block, and then as a whole.

#include <vector>

#include "core/derived_array.hpp"
#include "engine/explanation.hpp"
#include "findings/gather_evidence.hpp"

namespace assay::findings {

struct Failure {
  Shape shape;
  std::vector<double> reference;
  std::vector<double> candidate;
  /// May be empty.
  std::vector<double> previous = {};
  std::vector<Box> blocks = {whole(shape)};
  /// By default each block has a rank of its own.
  std::vector<unsigned> block_ranks = {};
  Limits limits = {};
  RunFacts run = {};
};

inline ArrayReport explain(const Failure& failure) {
  const DataType type = number_type(kF64);
  const ArrayPtr reference = dense_array(type, failure.shape, failure.reference.data());
  const ArrayPtr candidate = dense_array(type, failure.shape, failure.candidate.data());
  ThreadPool workers(1);
  const Resources resources{workers, 64 << 20};
  const TypePairing pairing(type, type);
  const auto compared = [&](const Box& box, bool needs_scale) {
    ValueComparison values(pairing, failure.shape, {failure.limits});
    if (needs_scale) values.add({reference.get(), candidate.get()}, whole(failure.shape), resources);
    static_cast<void>(values.apply_scales());
    values.take_tallies();
    values.add({reference.get(), candidate.get()}, box, resources);
    return values;
  };
  ArrayReport entry;
  compared(whole(failure.shape), failure.limits.scaled.has_value()).report(entry);

  Evidence evidence;
  FailureContext context = setting_for(pairing.fields()[0], failure.shape, entry);
  context.block_ranks = failure.block_ranks;
  for (const Box& block : failure.blocks) {
    if (failure.block_ranks.empty())
      context.block_ranks.push_back(static_cast<unsigned>(context.block_ranks.size()));
    std::optional<FailedArray> piece =
        failure_in(compared(block, failure.limits.scaled.has_value()), 0, false);
    if (!piece) continue;
    piece->reference = reference;
    piece->candidate = cropped(candidate, block);
    piece->box = block;
    for (std::size_t axis = 0; axis < piece->worst.size(); ++axis) piece->worst[axis] -= block.start[axis];
    evidence.merge(gather_evidence(*std::move(piece), resources, *single_process()),
                   runs_to_keep(failure.reference.size(), resources.memory_bytes));
  }
  context.blocks = failure.blocks;
  context.is_captured = true;
  context.run = failure.run;
  context.reference = reference;
  if (!failure.previous.empty()) context.previous = dense_array(type, failure.shape, failure.previous.data());
  add_findings(std::move(evidence), context, "", entry);
  return entry;
}

}  // namespace assay::findings
