#include "values.hpp"

#include <algorithm>

#include "compare/comparer.hpp"
#include "core/fail.hpp"
#include "engine/whole_arrays.hpp"
#include "rule.hpp"
#include "types.hpp"

namespace assay::cli::h5diff {
namespace {

using Kind = DataType::Kind;

constexpr std::uint64_t kMemoryBytes = 192 << 20;
/// What is read at once in order. Chunks are decoded again for each slab that crosses them.
constexpr std::uint64_t kFlatSlabBytes = 256 << 10;
constexpr std::uint64_t kChunkedSlabBytes = 32 << 20;
constexpr std::size_t kHeapBytes = 16 << 20;
/// The kernels pass or suspect this many elements at a time.
constexpr std::uint64_t kRunLength = 256;

bool has_any(const TypePairing& pairing, std::initializer_list<Kind> kinds) {
  return std::ranges::any_of(pairing.fields(), [&](const Field& field) {
    return std::ranges::find(kinds, field.reference->kind) != kinds.end();
  });
}

/// The count lies from `least` to `most`.
struct Bounds {
  std::uint64_t least = 0;
  std::uint64_t most = UINT64_MAX;
};

Bounds bound_count(const Pair<ArrayPtr>& arrays, const TypePairing& pairing, const Bracket& bracket,
                   ThreadPool& workers) {
  // References with one path can lead to different values, and the reverse.
  if (has_any(pairing, {Kind::Reference})) return {};
  const auto compare = [&](const Limits& limits) {
    ArrayReport entry{.verdict = Verdict::Same};
    const Resources resources{workers, kMemoryBytes};
    compare_arrays({arrays[0].get(), arrays[1].get()}, {limits, /*from_rule=*/true}, {resources}, entry);
    if (entry.verdict != Verdict::Same && (entry.verdict == Verdict::Error || entry.mismatches == 0))
      throw Error(entry.message);
    return entry;
  };
  const ArrayReport strict = compare(bracket.strict);
  if (strict.mismatches == 0) return {0, 0};
  const bool is_exact = bracket.strict.bits ? strict.nonfinite_mismatches == 0
                                            : bracket.strict.atol == bracket.loose.atol &&
                                                  bracket.strict.rtol == bracket.loose.rtol;
  const bool counts_bytes = has_any(pairing, {Kind::String, Kind::Opaque, Kind::Bitfield, Kind::Time});
  return {is_exact ? strict.mismatches : compare(bracket.loose).mismatches,
          counts_bytes ? UINT64_MAX : strict.mismatches};
}

/// Goes through two arrays in C order, and looks closely at the runs that the kernels suspect.
class OrderedPass {
 public:
  OrderedPass(const Pair<ArrayPtr>& arrays, const TypePairing& pairing, const Limits& strict,
              const Elements& elements, const Listing& listing)
      : infos_{&arrays[0]->info(), &arrays[1]->info()},
        readers_{arrays[0]->reader(kHeapBytes), arrays[1]->reader(kHeapBytes)},
        pairing_(pairing),
        elements_(elements),
        listing_(listing),
        suspects_all_(has_any(pairing, {Kind::Reference})) {
    for (const Field& field : pairing.fields())
      tolerances_.push_back(field.takes_limits() ? tolerance_for(strict, 0) : Tolerance{});
  }

  /// Stops after the element that brings the count to `enough`.
  std::uint64_t run(std::uint64_t enough) {
    enough_ = enough;
    const Shape& shape = infos_[0]->shape;
    const std::uint64_t slab_bytes =
        infos_[0]->chunk.empty() && infos_[1]->chunk.empty() ? kFlatSlabBytes : kChunkedSlabBytes;
    const Grid slabs =
        slices_of(whole(shape), std::max(infos_[0]->type.size, infos_[1]->type.size), slab_bytes);
    for (std::uint64_t i = 0; i < slabs.size() && found_ < enough_; ++i) visit_slab(slabs[i]);
    return found_;
  }

 private:
  using Data = Pair<const std::byte*>;

  [[nodiscard]] Data advanced(const Data& data, std::uint64_t count) const {
    return {data[0] + count * infos_[0]->type.size, data[1] + count * infos_[1]->type.size};
  }

  void visit_slab(const Box& slab) {
    Data data{};
    try {
      data = {readers_[0]->read(slab), readers_[1]->read(slab)};
    } catch (const BoxTooLarge&) {
      const auto [low, high] = halves(slab);
      visit_slab(low);
      if (found_ < enough_) visit_slab(high);
      return;
    }
    const std::uint64_t first = flat_index(slab.start, infos_[0]->shape);
    const std::uint64_t count = element_count(slab.extent);
    if (!suspects(data, count)) return;
    for (std::uint64_t done = 0; done < count && found_ < enough_; done += kRunLength)
      visit_run(advanced(data, done), first + done, std::min(kRunLength, count - done));
  }

  void visit_run(const Data& data, std::uint64_t first, std::uint64_t count) {
    if (!suspects(data, count)) return;
    for (std::uint64_t i = 0; i < count && found_ < enough_; ++i) {
      if (listing_.table != nullptr) {
        const Shape position = coordinates_of(first + i, infos_[0]->shape);
        listing_.table->move_to(listing_.subset != nullptr ? listing_.subset->in_whole(position) : position);
      }
      found_ += elements_.differences(advanced(data, i));
    }
  }

  [[nodiscard]] bool suspects(const Data& data, std::uint64_t count) const {
    if (suspects_all_) return true;
    Comparer comparer(pairing_, tolerances_);
    comparer.add(whole({count}), {count}, data[0], data[1]);
    return std::ranges::any_of(comparer.tallies(),
                               [](const FieldSummary& tally) { return tally.summary.mismatches > 0; });
  }

  Pair<const ArrayInfo*> infos_;
  Pair<std::unique_ptr<Reader>> readers_;
  const TypePairing& pairing_;
  const Elements& elements_;
  Listing listing_;
  bool suspects_all_;
  std::vector<Tolerance> tolerances_;
  std::uint64_t enough_ = 0;
  std::uint64_t found_ = 0;
};

}  // namespace

std::uint64_t count_differences(const Pair<ArrayPtr>& arrays, const Options& options, ThreadPool& workers,
                                const FollowReferences& follow, const Listing& listing) {
  if (arrays[0]->info().count() == 0) return 0;
  const Pair<ArrayPtr> adapted = as_h5diff_reads(arrays);
  const TypePairing pairing(adapted[0]->info().type, adapted[1]->info().type);
  const Bracket bracket = bracket_for(options, pairing);
  const Bounds bounds = bound_count(adapted, pairing, bracket, workers);
  const std::uint64_t least = std::min(bounds.least, options.max_differences);
  const std::uint64_t most = std::min(bounds.most, options.max_differences);
  if (most == 0 || (least == most && listing.table == nullptr)) return most;

  const Elements elements(options, pairing, follow, listing.table);
  return std::max(least, OrderedPass(adapted, pairing, bracket.strict, elements, listing).run(most));
}

}  // namespace assay::cli::h5diff
