#include "capture/verifier.hpp"

#include <algorithm>

#include "capture/entries.hpp"
#include "capture/rows.hpp"
#include "core/fail.hpp"
#include "engine/entries.hpp"
#include "engine/fitting.hpp"
#include "engine/report_wire.hpp"
#include "findings/evidence_wire.hpp"

namespace assay::capture {

ASSAY_SEND_MEMBERS(Testimony, blocks, evidence, is_incomplete)
ASSAY_SEND_MEMBERS(Tallies, owned, copies, mask, fit, testimony)

namespace {

/// For buffers, unless the user asks for less. A guest should not need much.
constexpr std::uint64_t kComparingBytes = 32 << 20;

void merge_into(std::vector<FieldSummary>& total, const std::vector<FieldSummary>& part) {
  total.resize(std::max(total.size(), part.size()));
  for (std::size_t i = 0; i < part.size(); ++i) total[i].merge(part[i]);
}

/// Each rank's copy of a whole array has a factor of its own. The one shown is that of the rank with the
/// worst element, or else any that a pass relied on.
std::optional<Fit> fit_to_show(const ArrayReport& entry, const std::vector<const Tallies*>& by_rank) {
  const Tallies* worst = by_rank[entry.origin->rank.value_or(0)];
  std::optional<Fit> fit = worst != nullptr ? worst->fit : std::nullopt;
  for (const Tallies* other : by_rank) {
    if (entry.verdict == Verdict::Same && fit && fit->factor == 1.0 && other != nullptr && other->fit)
      fit = other->fit;
  }
  return fit;
}

}  // namespace

Verifier::Verifier(const std::string& golden, const Ranks& ranks, Selection& selection,
                   const DiffOptions& options, std::uint64_t max_pictured)
    : Verification(selection),
      ranks_(ranks),
      golden_(golden, ranks),
      workers_(options.threads > 0 ? options.threads : ranks.cores()),
      memory_bytes_(std::min(options.memory_bytes, kComparingBytes)),
      illustrator_(ranks, golden_, options, max_pictured),
      witness_(options.explain, ranks.size()) {
  if (!ranks.is_root()) return;
  for (const auto& [path, entry] : golden_.entries()) {
    if (!golden_.is_mask(path)) expect(path);
  }
}

void Verifier::compare(ValueComparison& values, const ArrayPtr& reference, const ArrayPtr& candidate,
                       const Piece& piece) {
  const Shape& shape = reference->info().shape;
  const Resources resources{workers_, memory_bytes_};
  if (!piece.ids) {
    return values.add({cropped(reference, piece.box).get(), candidate.get()}, whole(piece.box.extent),
                      resources,
                      [&](std::uint64_t index) { return flat_index_within(piece.box, index, shape); });
  }
  const std::unique_ptr<Reader> reader = piece.ids->reader(0);
  const std::span ids(reinterpret_cast<const std::uint64_t*>(reader->read(whole(piece.ids->info().shape))),
                      piece.box.extent[0]);
  const std::uint64_t per_row = element_count(piece.box.extent) / ids.size();
  values.add({rows_of(*reference, ids).get(), candidate.get()}, piece.box, resources,
             [&](std::uint64_t index) { return ids[index / per_row] * per_row + index % per_row; });
}

void Verifier::add(StepNumber step, const Claim& claim, const Policy& policy, const Piece& piece,
                   Stage& stage) {
  const std::string path = path_of(step, claim.field);
  const ArrayPtr reference = golden_.open(path);
  if (!reference) return;
  Progress& progress = progress_[claim.field];
  const Resources resources{workers_, memory_bytes_};
  if (reference->info().shape != claim.info.shape)
    return witness_.examine_shape(reference, claim, piece, policy, resources, progress.tallies.testimony);
  witness_.see(claim, progress.tallies.testimony);
  compare_mask(path, claim, piece, progress.tallies);

  refuse_unfittable(step, claim, policy, reference->info().type);
  const Fitted fitted = fit_candidate({reference.get(), piece.values.get()}, policy, resources);
  progress.tallies.fit = fitted.fit;
  const ArrayPtr& candidate = fitted.candidate ? fitted.candidate : piece.values;

  const TypePairing pairing(reference->info().type,
                            fitted.candidate ? candidate->info().type : claim.info.type);
  if (pairing.fields().empty()) return;
  ValueComparison values(pairing, claim.info.shape, policy);
  compare(values, reference, candidate, piece);
  // A piece that passes under its own largest value passes under the whole array's.
  if (!values.settle_scales()) {
    if (piece.ids || piece.box.extent != claim.info.shape) {
      merge_into(progress.tallies.owned, scales_of(values.take_tallies()));
      return progress.unsettled.push_back(
          stage.keep(Piece{piece.box, piece.values, nullptr, piece.ids, piece.is_copy}));
    }
    values.take_tallies();
    compare(values, reference, candidate, piece);
  }
  illustrator_.note(claim, piece, values, &stage);
  witness_.examine(reference, candidate, piece, values, resources, progress.tallies.testimony);
  merge_into(piece.is_copy ? progress.tallies.copies : progress.tallies.owned, values.take_tallies());
}

void Verifier::refuse_unfittable(StepNumber step, const Claim& claim, const Policy& policy,
                                 const DataType& reference) const {
  constexpr std::string_view kWayOut = "record this run too, and compare the two goldens with `assay diff`";
  if (selection_.is_paired(step, claim.field))
    fail("verify cannot apply pair; check one complex array, or {}", kWayOut);
  if (!takes_a_factor(reference, claim.info.type, policy)) return;
  if (policy.equivalence.shared) fail(R"(verify cannot apply fit = "group"; {})", kWayOut);
  if (claim.kind != Claim::Kind::Whole)
    fail("verify cannot apply up_to to a check with a layout; {}", kWayOut);
}

/// No mask is the same as one that leaves nothing out.
void Verifier::compare_mask(const std::string& path, const Claim& claim, const Piece& piece,
                            Tallies& tallies) {
  const ArrayPtr recorded = golden_.open(mask_path(path));
  if (!recorded && !piece.mask) return;
  if (recorded &&
      (recorded->info().shape != claim.info.shape || recorded->info().type.kind != DataType::Kind::Bool))
    fail("its mask in the golden is damaged");
  const ArrayPtr reference = recorded ? recorded : full_mask(claim.info.shape);
  const ArrayPtr candidate = piece.mask ? piece.mask : full_mask(piece.box.extent);
  const TypePairing pairing(reference->info().type, candidate->info().type);
  ValueComparison values(pairing, claim.info.shape, {});
  compare(values, reference, candidate, piece);
  merge_into(tallies.mask, values.take_tallies());
}

void Verifier::settle(StepNumber step, const std::vector<Claim>& claims) {
  const bool needed = std::any_of(progress_.begin(), progress_.end(),
                                  [](const auto& entry) { return !entry.second.unsettled.empty(); });
  if (allreduce_max(ranks_, needed ? 1 : 0) == 0) return;
  using Scales = std::map<std::string, std::vector<FieldSummary>>;
  Scales scales;
  for (const auto& [field, progress] : progress_) scales[field] = scales_of(progress.tallies.owned);
  for (const Scales& of_rank : gather(ranks_, scales)) {
    for (const auto& [field, tallies] : of_rank) merge_into(scales[field], tallies);
  }
  scales = broadcast(ranks_, std::move(scales));

  run_and_share_error(ranks_, [&] {
    for (const Claim& claim : claims) {
      const auto found = progress_.find(claim.field);
      if (found == progress_.end() || found->second.unsettled.empty() || !claim.error.empty()) continue;
      const ArrayPtr reference = golden_.open(path_of(step, claim.field));
      const TypePairing pairing(reference->info().type, claim.info.type);
      ValueComparison values(pairing, claim.info.shape,
                             selection_.policy(step, claim.field, claim.limits).value());
      values.merge(scales[claim.field]);
      static_cast<void>(values.settle_scales());
      Tallies& tallies = found->second.tallies;
      for (const Piece& piece : found->second.unsettled) {
        compare(values, reference, piece.values, piece);
        illustrator_.note(claim, piece, values, nullptr);
        witness_.examine(reference, piece.values, piece, values, {workers_, memory_bytes_},
                         tallies.testimony);
        merge_into(piece.is_copy ? tallies.copies : tallies.owned, values.take_tallies());
      }
    }
  });
}

ArrayReport Verifier::entry_for(StepNumber step, const Claim& claim,
                                const std::vector<const Tallies*>& by_rank) {
  const std::string path = path_of(step, claim.field);
  const Policy policy = selection_.policy(step, claim.field, claim.limits).value_or(Policy());
  ArrayReport entry = judge(claim, golden_.info(path), policy, by_rank);
  note_fit(fit_to_show(entry, by_rank), policy, entry);
  if (const std::optional<ArrayInfo> reference =
          entry.verdict == Verdict::Different ? golden_.info(path) : std::nullopt) {
    std::vector<const Testimony*> testimonies(by_rank.size());
    for (std::size_t rank = 0; rank < by_rank.size(); ++rank)
      testimonies[rank] = by_rank[rank] != nullptr ? &by_rank[rank]->testimony : nullptr;
    conclude(claim, reference->type, testimonies, memory_bytes_, entry);
  }
  entry.name = path;
  entry.origin->step = step;
  if (ranks_.size() == 1) entry.origin->rank.reset();
  return entry;
}

void Verifier::end_step(StepNumber step, const std::vector<Claim>& claims, Report& report) {
  settle(step, claims);
  witness_.end_step();
  std::map<std::string, Tallies> own;
  for (auto& [field, progress] : std::exchange(progress_, {}))
    own.emplace(field, std::move(progress.tallies));
  const std::vector<std::map<std::string, Tallies>> all = gather(ranks_, std::move(own));
  if (!ranks_.is_root()) return;

  std::vector<const Tallies*> by_rank(all.size());
  for (const Claim& claim : claims) {
    note_checked(step, claim.field);
    if (claim.skipped && claim.error.empty()) continue;
    for (std::size_t rank = 0; rank < all.size(); ++rank) {
      const auto found = all[rank].find(claim.field);
      by_rank[rank] = found == all[rank].end() ? nullptr : &found->second;
    }
    ArrayReport& entry = report.arrays.emplace_back(entry_for(step, claim, by_rank));
    if (entry.verdict == Verdict::Same && entry.compared != claim.info.count())
      add_error(entry, Error(fmt::format("only {} of its {} values were compared; this is a bug in Assay",
                                         entry.compared, claim.info.count())));
    report.bytes_compared += entry.compared * claim.info.type.size;
  }
}

Description Verifier::describe_expected(const std::string& path) const {
  return describe(golden_.info(path).value());
}

ArrayReport Verifier::entry_so_far(StepNumber step, const Claim& claim) {
  std::vector<const Tallies*> by_rank(ranks_.size());
  if (const auto found = progress_.find(claim.field); found != progress_.end())
    by_rank[ranks_.rank()] = &found->second.tallies;
  return entry_for(step, claim, by_rank);
}

}  // namespace assay::capture
