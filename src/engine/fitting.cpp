#include "engine/fitting.hpp"

#include <algorithm>

#include "compare/floats.hpp"
#include "core/fail.hpp"
#include "core/wire.hpp"
#include "engine/divided_array.hpp"

namespace assay {

ASSAY_SEND_BYTES(OverlapSums::Bin)

namespace {

bool holds_floats(const DataType& type) {
  return is_floating(type) || std::any_of(type.children.begin(), type.children.end(), holds_floats);
}

/// One thread's part.
struct Adder {
  OverlapSums sums;
  Pair<Decoder> decoders;
  Pair<Buffer> buffers;
};

}  // namespace

bool takes_a_factor(const DataType& reference, const DataType& candidate, const Policy& policy) {
  if (!policy.equivalence.up_to || !holds_floats(reference) || !holds_floats(candidate)) return false;
  for (const DataType* type : {&reference, &candidate}) {
    if (!is_floating(*type) || !type->number.fits_double())
      fail("up_to is for real and complex numbers no wider than f64; give this {} a rule with up_to = false",
           type->name());
  }
  if (policy.limits.bits) fail("bits asks for equal bits, so it cannot go with up_to");
  return true;
}

Overlap overlap_of(const Pair<const Array*>& arrays, const Resources& resources, const Ranks& ranks) {
  const Pair<const DataType*> types{&arrays[0]->info().type, &arrays[1]->info().type};
  const bool complex = types[0]->kind == DataType::Kind::Complex || types[1]->kind == DataType::Kind::Complex;
  std::vector<std::unique_ptr<Adder>> adders(resources.workers.count());
  const auto add = [&](const BlockPair& block) {
    std::unique_ptr<Adder>& adder = adders[block.worker];
    if (!adder) adder = std::make_unique<Adder>();
    const std::size_t count = element_count(block.box.extent);
    const auto values = [&](std::size_t side) {
      adder->decoders[side].decode(*types[side], block.data[side], types[side]->size, count,
                                   /*keep_nan=*/true);
      return as_doubles(adder->decoders[side], count, complex, adder->buffers[side]);
    };
    adder->sums.add(values(0), values(1), complex, block.copies);
  };
  // The adders get the other half.
  const Resources half{resources.workers, resources.memory_bytes / 2, resources.on_progress};
  OverlapSums sums;
  run_and_share_error(ranks, [&] {
    sweep(arrays, part_to_sweep(arrays, half.memory_bytes, ranks.rank(), ranks.size()), half, add);
    for (const auto& adder : adders) {
      if (adder) sums.merge(adder->sums.bins());
    }
  });
  if (ranks.size() == 1) return sums.total();
  OverlapSums of_all;
  for (const auto& bins : gather(ranks, sums.bins())) of_all.merge(bins);
  OverlapSums result;
  result.merge(broadcast(ranks, of_all.bins()));
  return result.total();
}

Fitted fit_candidate(const Pair<const Array*>& arrays, const Policy& policy, const Resources& resources,
                     const Ranks& ranks) {
  if (!takes_a_factor(arrays[0]->info().type, arrays[1]->info().type, policy)) return {};
  const Equivalence& equivalence = policy.equivalence;
  if (equivalence.shared && !equivalence.fit) fail("its group has no factor; this is a bug in Assay");
  const UpTo up_to = equivalence.up_to.value();
  const Fit fit = equivalence.fit ? *equivalence.fit
                                  : Fit{up_to, fitted_factor(up_to, overlap_of(arrays, resources, ranks))};
  return {fit, fit.factor == 1.0 ? nullptr : divided(*arrays[1], fit.factor)};
}

void note_fit(const std::optional<Fit>& fit, const Policy& policy, ArrayReport& entry) {
  entry.fit = fit;
  if (!fit && policy.equivalence.up_to && entry.errors && entry.mismatches > 0)
    entry.hints.emplace_back("up_to does not apply to integers, which are compared as they stand");
}

}  // namespace assay
