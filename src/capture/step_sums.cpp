#include "capture/step_sums.hpp"

#include <numeric>

#include "core/fail.hpp"
#include "core/text.hpp"
#include "device/resident_array.hpp"
#include "fingerprint/wire.hpp"

namespace assay::capture {

ASSAY_SEND_MEMBERS(ArraySums, values, mask, cells, rank)

namespace {

/// For buffers, unless the user asks for less.
constexpr std::uint64_t kSummingBytes = 32 << 20;

std::uint64_t hash_of_id(std::uint64_t id) { return fingerprint::mixed((id + 1) * ASSAY_GOLDEN_STEP); }

template <class Use>
void with_ids(const Piece& piece, Use use) {
  const std::unique_ptr<Reader> reader = piece.ids->reader(0);
  use(std::span(reinterpret_cast<const std::uint64_t*>(reader->read(whole(piece.ids->info().shape))),
                piece.box.extent[0]));
}

}  // namespace

fingerprint::Fingerprint ArraySums::fingerprint(const ArrayInfo& info) const {
  fingerprint::Gatherer gatherer(info);
  gatherer.merge(values);
  return gatherer.fingerprint();
}

StepSums::StepSums(const Ranks& ranks, const DiffOptions& options)
    : ranks_(ranks),
      workers_(options.threads > 0 ? options.threads : ranks.cores()),
      memory_bytes_(std::min(options.memory_bytes, kSummingBytes)) {}

void StepSums::add(const Claim& claim, const Piece& piece) {
  const ArrayInfo& info = claim.info;
  if (!arrays_.contains(claim.field)) {
    arrays_.emplace(claim.field, Gathered{info, fingerprint::Gatherer(info),
                                          fingerprint::Gatherer({bool_type(), info.shape})});
  }
  Gathered& array = arrays_.at(claim.field);
  if (array.info.type != info.type || array.info.shape != info.shape) return;  // The claims will disagree.
  const Resources resources{workers_, memory_bytes_};
  const auto add_to = [&](fingerprint::Gatherer& gatherer, const Array& cells) {
    if (!piece.ids) return gatherer.add(cells, whole(piece.box.extent), piece.box.start, resources);
    with_ids(piece, [&](std::span<const std::uint64_t> ids) { gatherer.add_rows(cells, ids, resources); });
  };
  std::optional<fingerprint::Sums> on_device =
      piece.block != nullptr
          ? device::fingerprint_in_place(*piece.block, piece.start_in_block, piece.box, info.shape)
          : std::nullopt;
  if (on_device) {
    array.values.merge({*std::move(on_device)});
  } else {
    add_to(array.values, *piece.values);
  }
  if (piece.mask) add_to(array.mask, *piece.mask);
  array.cells += element_count(piece.box.extent);
}

ArraySums StepSums::own(const Claim& claim) const {
  const auto found = arrays_.find(claim.field);
  if (found == arrays_.end()) return {fingerprint::Gatherer(claim.info).sums(), {}, 0, ranks_.rank()};
  const Gathered& array = found->second;
  return {array.values.sums(), array.mask.sums()[0].totals.hash, array.cells, ranks_.rank()};
}

ArraySums StepSums::of_all(const Claim& claim, const Prefer& prefer) const {
  ArraySums sums = own(claim);
  const unsigned rank = ranks_.rank();
  DeferredError error;
  for (unsigned distance = 1; distance < ranks_.size(); distance *= 2) {
    if ((rank & distance) != 0) {
      static_cast<void>(sendrecv_bytes(ranks_, serialized(sums), rank - distance, std::nullopt));
      break;
    }
    if (rank + distance >= ranks_.size()) continue;
    std::string message = sendrecv_bytes(ranks_, "", std::nullopt, rank + distance);
    error.attempt([&] {
      auto other = deserialized<ArraySums>(std::move(message));
      if (claim.kind == Claim::Kind::Whole) {
        if (other.cells > 0 && (sums.cells == 0 || (prefer && prefer(sums, other)))) sums = std::move(other);
        return;
      }
      for (std::size_t i = 0; i < sums.values.size(); ++i)
        sums.values[i].merge(std::move(other.values.at(i)));
      sums.mask.add(other.mask);
      sums.cells += other.cells;
    });
  }
  error.attempt([&] {
    if (ranks_.is_root() && sums.cells != claim.info.count())
      fail("{} of the {} values of {} were summed; this is a bug in Assay", sums.cells, claim.info.count(),
           claim.field);
  });
  error.throw_on_all(ranks_);
  return sums;
}

std::uint64_t hash_of_ids(const Piece& piece) {
  std::uint64_t hash = 0;
  with_ids(piece, [&](std::span<const std::uint64_t> ids) {
    for (const std::uint64_t id : ids) hash += hash_of_id(id);
  });
  return hash;
}

std::string fault_by_hash(const Ranks& ranks, const Claim& claim) {
  const std::uint64_t rows = claim.info.shape[0];
  if (claim.info.count() == 0) return "";
  if (claim.rows != rows)
    return fmt::format("blocks own {} for its {}", counted(claim.rows, "row"), counted(rows, "id"));
  const std::uint64_t share = divide_up(rows, ranks.size());
  std::uint64_t own = 0;
  for (std::uint64_t id = share * ranks.rank(); id < std::min(share * (ranks.rank() + 1), rows); ++id)
    own += hash_of_id(id);
  const std::vector<std::uint64_t> hashes = gather(ranks, own);
  const std::uint64_t of_each_once =
      broadcast(ranks, std::accumulate(hashes.begin(), hashes.end(), std::uint64_t{0}));
  return claim.ids_hash == of_each_once ? "" : "more than one row has some id, and no block owns another";
}

}  // namespace assay::capture
