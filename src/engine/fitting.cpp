#include "engine/fitting.hpp"

#include <algorithm>

#include "compare/floats.hpp"
#include "core/fail.hpp"

namespace assay {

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

OverlapBins overlap_in(const Pair<const Array*>& arrays, const Box& region, const Resources& resources) {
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
  sweep(arrays, region, half, add);
  OverlapSums sums;
  for (const auto& adder : adders) {
    if (adder) sums.merge(adder->sums.bins());
  }
  return sums.bins();
}

OverlapBins merged_bins(const OverlapBins& first, const OverlapBins& second) {
  if (first.empty() || second.empty()) return first.empty() ? second : first;
  OverlapSums sums;
  sums.merge(first);
  sums.merge(second);
  return sums.bins();
}

Overlap total_of(const OverlapBins& bins) {
  OverlapSums sums;
  sums.merge(bins);
  return sums.total();
}

Fit fit_for(const Equivalence& equivalence, const OverlapBins& bins) {
  const UpTo up_to = equivalence.up_to.value();
  return {up_to, fitted_factor(up_to, total_of(bins))};
}

void note_fit(const std::optional<Fit>& fit, const Policy& policy, ArrayReport& entry) {
  entry.fit = fit;
  if (!fit && policy.equivalence.up_to && entry.errors && entry.mismatches > 0)
    entry.hints.emplace_back("up_to does not apply to integers, which are compared as they stand");
}

}  // namespace assay
