#include "capture/illustrator.hpp"

#include <algorithm>
#include <bit>

#include "capture/rows.hpp"
#include "core/fail.hpp"
#include "engine/divided_array.hpp"

namespace assay::capture {
namespace {

void add_piece(HeatMapBuilder& painting, const ArrayPtr& reference, const Piece& piece,
               const Resources& resources) {
  const Box all = whole(piece.box.extent);
  if (!piece.ids)
    return painting.add({cropped(reference, piece.box).get(), piece.values.get()}, all, resources,
                        piece.box.start);
  const std::unique_ptr<Reader> reader = piece.ids->reader(0);
  const std::span ids(reinterpret_cast<const std::uint64_t*>(reader->read(whole(piece.ids->info().shape))),
                      piece.box.extent[0]);
  painting.add({rows_of(*reference, ids).get(), piece.values.get()}, all, resources, {}, ids);
}

}  // namespace

Illustrator::Illustrator(const Ranks& ranks, const Golden& golden, const DiffOptions& options,
                         std::uint64_t max_pictured)
    : ranks_(ranks),
      golden_(golden),
      memory_bytes_(options.memory_bytes),
      max_pictured_(max_pictured),
      room_(options.pictures),
      room_for_repeats_(options.pictures / 4) {}

bool Illustrator::wants(const Claim& claim) const {
  if (room_ == 0 || claim.info.count() > max_pictured_) return false;
  const auto found = failures_.find(claim.field);
  return found == failures_.end() || (room_for_repeats_ > 0 && std::has_single_bit(found->second + 1));
}

void Illustrator::note(const Claim& claim, const Piece& piece, const ValueComparison& values, Stage* stage) {
  if (piece.is_copy || !wants(claim) || claim.info.count() < 2) return;
  // If every piece is within a limit on the norm, so is the whole.
  ArrayReport alone{.verdict = Verdict::Same};
  values.report(alone);
  if (alone.verdict == Verdict::Same) return;
  Kept& kept = kept_[claim.field];
  // So far down the step's failures, it has no hope of a picture.
  if (kept.pieces.empty() && kept_.size() > std::size_t{2} * room_) kept.incomplete = true;
  if (kept.incomplete) return;
  try {
    kept.pieces.push_back(stage == nullptr ? piece
                                           : stage->keep(Piece{piece.box, piece.values, nullptr, piece.ids}));
  } catch (const std::exception&) {
    kept.incomplete = true;
  }
}

std::vector<Illustrator::Commission> Illustrator::commissions(const std::vector<Claim>& claims,
                                                              std::span<const ArrayReport> entries) const {
  std::vector<Commission> all;
  auto claim = claims.begin();
  for (std::size_t i = 0; i < entries.size(); ++i) {
    const ArrayReport& entry = entries[i];
    if (entry.verdict != Verdict::Different || !entry.origin) continue;
    claim = std::find_if(claim, claims.end(),
                         [&](const Claim& next) { return next.field == entry.origin->field; });
    const std::optional<ArrayInfo> reference = golden_.info(entry.name);
    if (claim == claims.end()) break;
    if (!reference) continue;
    if (const std::optional<HeatMapRequest> motif =
            heat_map_request(entry, TypePairing(reference->type, claim->info.type), claim->info.shape))
      all.push_back({static_cast<std::size_t>(claim - claims.begin()), i, *motif,
                     entry.origin->rank.value_or(0), entry.fit ? entry.fit->factor : 1.0});
  }
  return all;
}

void Illustrator::end_step(StepNumber step, const std::vector<Claim>& claims, const Resources& resources,
                           std::span<ArrayReport> entries) {
  if (room_ == 0) return;
  static_assert(std::is_trivially_copyable_v<Commission>);
  const std::vector<Commission> own = commissions(claims, entries);
  std::string bytes(reinterpret_cast<const char*>(own.data()), std::span(own).size_bytes());
  ranks_.broadcast(bytes, 0);
  for (std::size_t offset = 0; offset < bytes.size(); offset += sizeof(Commission)) {
    const auto commission = load<Commission>(reinterpret_cast<const std::byte*>(&bytes[offset]));
    const Claim& claim = claims.at(commission.claim);
    const bool wanted = wants(claim);
    const bool repeats = ++failures_[claim.field] > 1;
    if (!wanted) continue;
    --room_;
    if (repeats) --room_for_repeats_;
    try {
      if (auto pictures = paint(step, claim, commission, resources))
        entries[commission.entry].pictures = std::move(pictures);
    } catch (const std::exception&) {
      // The verdict stands without them.
    }
  }
  kept_.clear();
}

std::shared_ptr<Pictures> Illustrator::paint(StepNumber step, const Claim& claim,
                                             const Commission& commission, const Resources& resources) {
  const auto as_judged = [&](const ArrayPtr& values) {
    return commission.factor == 1.0 ? values : divided(*values, commission.factor);
  };
  ArrayPtr reference;
  DataType candidate;
  std::optional<TypePairing> pairing;
  std::optional<HeatMapBuilder> painting;
  std::uint64_t painted = 0;
  run_and_share_error(ranks_, [&] {
    reference = golden_.open(path_of(step, claim.field));
    candidate = as_judged(dense_array(claim.info.type, {0}, nullptr))->info().type;
    painting.emplace(pairing.emplace(reference->info().type, candidate), claim.info.shape, commission.motif,
                     memory_bytes_);
    if (claim.kind == Claim::Kind::Whole && ranks_.rank() != commission.rank) return;
    const Kept& kept = kept_[claim.field];
    if (kept.incomplete) fail("a piece that fails could not be kept");
    for (const Piece& piece : kept.pieces) {
      add_piece(*painting, reference, {piece.box, as_judged(piece.values), nullptr, piece.ids}, resources);
      painted += element_count(piece.box.extent);
    }
  });
  if (allreduce_max(ranks_, painted == claim.info.count() ? 1 : 0) == 0) {
    run_and_share_error(ranks_, [&] {
      const Box share = part_to_sweep({reference.get(), reference.get()}, resources.memory_bytes,
                                      ranks_.rank(), ranks_.size());
      painting->add_unseen(*reference, share, resources);
    });
  }
  return painting->finish(ranks_);
}

}  // namespace assay::capture
