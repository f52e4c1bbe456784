#include "engine/whole_arrays.hpp"

#include <algorithm>
#include <set>

#include "core/fail.hpp"
#include "core/reduce.hpp"
#include "engine/fingerprint_verdict.hpp"
#include "engine/fitting.hpp"
#include "engine/locations.hpp"
#include "engine/tally_wire.hpp"
#include "engine/weak_passes.hpp"
#include "fingerprint/tree.hpp"

namespace assay {
namespace {

/// The values in one element, for types without sequences.
std::uint64_t values_in(const DataType& type) {
  if (type.kind == DataType::Kind::Array) return element_count(type.shape) * values_in(type.children[0]);
  std::uint64_t count = type.kind == DataType::Kind::Compound ? 0 : 1;
  for (const DataType& member : type.children) count += values_in(member);
  return count;
}

/// Equal chunks pass without being decoded, but the warnings of a weak pass need values. One value that rules
/// them out is enough, so this decodes a few of the chunks and stops at the first that has one. If none has,
/// the caller must decode them all.
bool samples_rule_out_weak_pass(const Array& array, const TypePairing& pairing, const Policy& policy) {
  constexpr std::uint64_t kSampleElements = 1 << 16;
  const ArrayInfo& info = array.info();
  const Grid chunks = Grid::aligned(whole(info.shape), info.chunk);
  const std::unique_ptr<Reader> reader = array.reader(0);
  const std::vector<Tolerance> exact(pairing.fields().size());
  std::set<std::uint64_t> sampled;
  // The middle comes first, since the edges of a field are the likeliest to be masked or at rest.
  for (const double share : {0.5, 0.0, 0.999, 0.27, 0.73, 0.13, 0.61, 0.39}) {
    const auto number = static_cast<std::uint64_t>(share * static_cast<double>(chunks.size()));
    if (!sampled.insert(number).second) continue;
    Box box = chunks[number];
    while (element_count(box.extent) > kSampleElements) box = halves(box).second;
    const std::byte* values = nullptr;
    try {
      values = reader->read(box);
    } catch (const Error&) {
      // Equal chunks pass even under an HDF5 filter that is not installed. Any other error is damage.
      return array.encoding().starts_with("hdf5");
    }
    Comparer comparer(pairing, exact);
    comparer.add(box, info.shape, values, values);
    ValueComparison sample(pairing, info.shape, policy);
    sample.merge(comparer.tallies());
    ArrayReport part{.verdict = Verdict::Same, .limits = policy.limits};
    sample.report(part);
    if (rules_out_weak_pass(part, info.type.name())) return true;
  }
  return false;
}

/// Collective. Whether equal chunks prove the arrays equal, with no need to decode them.
bool are_stored_alike(const Pair<const Array*>& arrays, const Box& region, const Policy& policy,
                      const Context& context) {
  if (arrays[0]->encoding().empty() || !policy.members.empty() || policy.lists_passing_members) return false;
  const TypePairing pairing(arrays[0]->info().type, arrays[1]->info().type);
  const auto is_float = [](const Field& field) { return field.reference->number.is_float(); };
  // An array that was never written costs nothing to decode, and may turn out to be blank.
  if (arrays[0]->stored_elements() == 0 ||
      (policy.limits.forbid_nan && std::ranges::any_of(pairing.fields(), is_float)))
    return false;
  bool equal = false;
  run_and_share_error(context.ranks, [&] {
    equal = have_equal_chunks(arrays, region, context.resources) &&
            samples_rule_out_weak_pass(*arrays[0], pairing, policy);
  });
  return allreduce_max(context.ranks, equal ? 0 : 1) == 0;
}

Box own_region(const Pair<const Array*>& arrays, const Context& context) {
  Box region;
  run_and_share_error(context.ranks, [&] {
    region =
        part_to_sweep(arrays, context.resources.memory_bytes, context.ranks.rank(), context.ranks.size());
  });
  return region;
}

/// The caller keeps it alive.
ArrayPtr borrowed(const Array* array) { return {ArrayPtr(), array}; }

/// The side that has values is summed, whichever it is.
std::uint64_t compare_with_fingerprint(const Pair<const Array*>& arrays, const Policy& policy,
                                       const Context& context, ArrayReport& entry) {
  if (arrays[0]->row_ids() || arrays[1]->row_ids())
    fail("a fingerprint has no ids for a key to match rows by");
  const Pair<const fingerprint::Fingerprint*> stored{fingerprint::stored_in(*arrays[0]),
                                                     fingerprint::stored_in(*arrays[1])};
  if (stored[0] != nullptr && stored[1] != nullptr) {
    if (compare_outlines(*stored[0], *stored[1], policy, entry))
      judge_fingerprints(*stored[0], *stored[1], policy, entry);
    return 0;
  }
  const std::size_t side = stored[0] != nullptr ? 0 : 1;
  const Array* read = arrays[1 - side];
  const ArrayInfo& info = read->info();
  ArrayComparison comparison(fingerprint_reference(*stored[side], nullptr, /*is_candidate=*/side == 1),
                             {info, Distribution::Shared, borrowed(read)}, policy, context);
  if (comparison.compares_values() && info.count() > 0) {
    run_and_share_error(context.ranks, [&] { read->prepare(context.resources.memory_bytes / 2); });
    comparison.add({.box = own_region({read, read}, context), .values = borrowed(read), .is_region = true});
  }
  merge_ranks(std::array{&comparison}, context.ranks);
  comparison.finish(entry);
  return comparison.cells() * info.type.size;
}

void prepare_both(const Pair<const Array*>& arrays, const Resources& resources) {
  if (!needs_preparing(arrays)) return;
  resources.workers.run(2, resources.workers.count(), [&](std::uint64_t side, unsigned /*worker*/) {
    arrays[side]->prepare(resources.memory_bytes / 3);
  });
}

}  // namespace

bool needs_preparing(const Pair<const Array*>& arrays) {
  return arrays[0]->needs_preparing() || arrays[1]->needs_preparing();
}

bool has_fingerprint(const Pair<const Array*>& arrays) {
  return fingerprint::stored_in(*arrays[0]) != nullptr || fingerprint::stored_in(*arrays[1]) != nullptr;
}

bool is_divisible(const Pair<const Array*>& arrays) {
  return arrays[0]->info().count() > 1 && !needs_preparing(arrays);
}

std::uint64_t compare_arrays(const Pair<const Array*>& arrays, const Policy& policy, const Context& context,
                             ArrayReport& entry, const HeatMapSlot& slot,
                             const ArrayComparison::DescribeFailure& describe_failure) try {
  if (has_fingerprint(arrays)) return compare_with_fingerprint(arrays, policy, context, entry);
  const ArrayInfo& info = arrays[0]->info();
  ArrayComparison comparison(array_reference(borrowed(arrays[0])),
                             {arrays[1]->info(), Distribution::Shared, borrowed(arrays[1])}, policy, context);
  comparison.set_slot(slot);
  // Should reading fail, the entry still says what the two sides are.
  const bool is_comparable = comparison.compare_forms(entry);
  if (is_comparable || arrays[0]->row_ids()) {
    prepare_both(arrays, context.resources);
    if (!check_row_ids(arrays, entry) || !is_comparable) return 0;
  }

  if (comparison.compares_values()) {
    const Box region = own_region(arrays, context);
    if (!comparison.takes_a_factor() && are_stored_alike(arrays, region, policy, context)) {
      entry.compared = info.count() * values_in(info.type);
    } else {
      comparison.add({.box = region, .values = borrowed(arrays[1]), .is_region = true});
    }
  }
  merge_ranks(std::array{&comparison}, context.ranks);
  comparison.finish(entry, describe_failure);
  draw_heat_maps(std::array{&comparison}, std::array{&entry}, context);
  locate_worst(arrays, entry);
  return comparison.compares_values() ? info.count() * info.type.size : 0;
} catch (const std::exception& error) {
  add_error(entry, error);
  return 0;
}

std::optional<Overlap> measure_overlap(const Pair<const Array*>& arrays, const Context& context) {
  if (describe(arrays[0]->info()).shape != describe(arrays[1]->info()).shape) return std::nullopt;
  prepare_both(arrays, context.resources);
  ArrayReport unused;
  if (!check_row_ids(arrays, unused)) return std::nullopt;
  const Box region = own_region(arrays, context);
  OverlapBins bins;
  run_and_share_error(context.ranks, [&] { bins = overlap_in(arrays, region, context.resources); });
  const auto merge = [](OverlapBins& own, const OverlapBins& other) { own = merged_bins(own, other); };
  return total_of(broadcast(context.ranks, reduce(context.ranks, std::move(bins), merge)));
}

}  // namespace assay
