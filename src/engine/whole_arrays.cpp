#include "engine/whole_arrays.hpp"

#include <algorithm>
#include <set>

#include "core/fail.hpp"
#include "core/tiling.hpp"
#include "engine/explanation.hpp"
#include "engine/fingerprint_verdict.hpp"
#include "engine/fitting.hpp"
#include "engine/locations.hpp"
#include "engine/report_wire.hpp"
#include "engine/value_comparison.hpp"
#include "engine/weak_passes.hpp"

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
      return true;  // Equal chunks pass even under a filter that is not installed.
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

void compare_values(const Pair<const Array*>& arrays, const TypePairing& pairing, const Policy& policy,
                    const Resources& resources, const Ranks& ranks, const Extras& extras,
                    ArrayReport& entry) {
  const ArrayInfo& info = arrays[0]->info();
  const auto is_float = [](const Field& field) { return field.reference->number.is_float(); };
  // An array that was never written costs nothing to decode, and may turn out to be blank.
  const bool needs_values =
      arrays[0]->stored_elements() == 0 ||
      (policy.limits.forbid_nan && std::any_of(pairing.fields().begin(), pairing.fields().end(), is_float));
  Box region;
  bool equal = false;
  run_and_share_error(ranks, [&] {
    region = part_to_sweep(arrays, resources.memory_bytes, ranks.rank(), ranks.size());
    equal = !needs_values && have_equal_chunks(arrays, region, resources) &&
            samples_rule_out_weak_pass(*arrays[0], pairing, policy);
  });

  ValueComparison values(pairing, info.shape, policy);
  const auto pass = [&] {
    values.take_tallies();
    run_and_share_error(ranks, [&] { values.add(arrays, region, resources); });
    if (ranks.size() == 1) return;
    for (const std::vector<FieldSummary>& part : gather(ranks, values.take_tallies())) values.merge(part);
    values.merge(broadcast(ranks, values.take_tallies()));
  };
  if (allreduce_max(ranks, equal ? 0 : 1) == 0) {
    entry.compared = info.count() * values_in(info.type);
  } else {
    pass();
    if (!values.settle_scales()) pass();
  }
  values.report(entry);
  if (extras.findings) explain_values(arrays, values, resources, ranks, entry);
  if (const GalleryPlace& pictures = extras.pictures; pictures.gallery != nullptr)
    pictures.gallery->paint(arrays, pairing, region, resources, ranks, pictures.place, entry);
  locate_worst(arrays, entry);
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

bool is_divisible(const Pair<const Array*>& arrays) {
  return arrays[0]->info().count() > 1 && !needs_preparing(arrays);
}

std::uint64_t compare_arrays(const Pair<const Array*>& arrays, const Policy& policy,
                             const Resources& resources, ArrayReport& entry, const Ranks& ranks,
                             const Extras& extras) {
  if (has_fingerprint(arrays)) return compare_by_fingerprints(arrays, policy, resources, entry, ranks);
  const ArrayInfo& reference = arrays[0]->info();
  const ArrayInfo& candidate = arrays[1]->info();
  const TypePairing pairing(reference.type, candidate.type);
  const bool comparable = compare_forms(reference, candidate, pairing, policy.limits, entry);
  if (!comparable && !arrays[0]->row_ids()) {
    if (extras.findings) explain_shapes(arrays, pairing, policy, resources, ranks, entry);
    return 0;
  }
  try {
    prepare_both(arrays, resources);
    if (!check_row_ids(arrays, entry) || !comparable) return 0;
    const Fitted fitted = fit_candidate(arrays, policy, resources, ranks);
    entry.fit = fitted.fit;
    if (fitted.candidate) {
      // Dividing takes buffers of its own.
      compare_values({arrays[0], fitted.candidate.get()},
                     TypePairing(reference.type, fitted.candidate->info().type), policy,
                     {resources.workers, resources.memory_bytes / 2, resources.on_progress}, ranks, extras,
                     entry);
    } else {
      compare_values(arrays, pairing, policy, resources, ranks, extras, entry);
    }
    note_fit(fitted.fit, policy, entry);
  } catch (const std::exception& error) {
    add_error(entry, error);
    return 0;
  }
  return reference.count() * reference.type.size;
}

std::optional<Overlap> measure_overlap(const Pair<const Array*>& arrays, const Resources& resources,
                                       const Ranks& ranks) {
  if (describe(arrays[0]->info()).shape != describe(arrays[1]->info()).shape) return std::nullopt;
  prepare_both(arrays, resources);
  ArrayReport unused;
  if (!check_row_ids(arrays, unused)) return std::nullopt;
  return overlap_of(arrays, resources, ranks);
}

}  // namespace assay
