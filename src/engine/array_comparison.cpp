// How pieces are compared, and when one must wait for another pass.

#include "engine/array_comparison.hpp"

#include "core/fail.hpp"
#include "engine/divided_array.hpp"
#include "engine/fitting.hpp"
#include "engine/piece_store.hpp"

namespace assay {
namespace {

/// Up to this size, reading the whole reference for its scale costs less than keeping a piece. A failure is
/// then known at once, which matters if the program is about to crash.
constexpr std::uint64_t kSmallReferenceBytes = 8 << 20;

}  // namespace

ArrayComparison::ArrayComparison(std::shared_ptr<const Reference> reference, Candidate candidate,
                                 const Policy& policy, const Context& context)
    : reference_(std::move(reference)),
      candidate_(std::move(candidate)),
      policy_(policy),
      context_(context),
      terms_(*reference_, std::move(candidate_.info), policy_) {
  try {
    ArrayReport forms{.verdict = Verdict::Same};
    compares_values_ = reference_->compare_forms(terms_, forms);
    forms_differ_ = forms.verdict != Verdict::Same;
    takes_a_factor_ =
        compares_values_ && reference_->values() &&
        assay::takes_a_factor(reference_->values()->info().type, terms_.candidate().type, policy);
    if (takes_a_factor_ && policy.equivalence.fit) use_fit(*policy.equivalence.fit);
  } catch (const Error& error) {
    add_error(error);
  }
}

void ArrayComparison::add_error(const std::exception& error) {
  if (result_.error.empty()) result_.error = cause_of(error);
  result_.rank = context_.ranks.rank();
  waiting_.clear();
}

void ArrayComparison::add(const Piece& piece, const PassedBlocks& passed) {
  result_.rank = context_.ranks.rank();
  try {
    if (result_.error.empty()) add_or_throw(piece, passed);
  } catch (const std::exception& error) {
    add_error(error);
  }
}

void ArrayComparison::add_or_throw(const Piece& piece, const PassedBlocks& passed) {
  const ArrayPtr& reference = reference_->values();
  const bool is_owned = piece.kind == Piece::Kind::Owned;
  if (!compares_values_) {
    if (context_.explain && reference && is_owned && !piece.is_region)
      result_.evidence.examine_shape(reference, piece, terms_, context_);
    return;
  }
  if (is_owned || (piece.kind == Piece::Kind::Copy && candidate_.judges_copies)) {
    Tally mask = reference_->measure_mask(piece, resources());
    mask.mask.set_rank(context_.ranks.rank());
    result_.owned.merge(std::move(mask));
  }
  if (takes_a_factor_ && !fit_ && is_owned) {
    const AlignedPiece aligned(reference, piece, piece.values);
    overlap_ = merged_bins(overlap_, overlap_in(aligned.pair(), aligned.region, resources()));
    if (!policy_.equivalence.shared && piece.box.extent == candidate().shape)
      use_fit(fit_for(policy_.equivalence, overlap_));
  }
  if (takes_a_factor_ && !fit_) return waiting_.push_back({lasting(piece)});
  compare(piece, passed, /*lasts=*/context_.store == nullptr);
}

/// A piece that passes under its own largest value passes under the whole array's, which is no smaller. So
/// most pieces need one pass and no message, even under `scaled`.
void ArrayComparison::compare(Piece piece, const PassedBlocks& passed, bool lasts) {
  const ArrayPtr& reference = reference_->values();
  const auto measure = [&] {
    Piece judged = piece;
    judged.values = as_judged(piece.values);
    return reference_->measure(judged, judged_terms(), scales_, resources(), passed);
  };
  Tally tally = fitted_terms_ ? measure() : reference_->measure(piece, terms_, scales_, resources(), passed);
  if (reference && scales_.empty() && policy_.limits.scaled > 0 &&
      !judged_terms().under_limits(tally.values).apply_scales()) {
    if (piece.kind == Piece::Kind::Owned && piece.box.extent == candidate().shape) {
      scales_ = tally.values.scales();
    } else if (!lasts && byte_count(candidate().shape, candidate().type.size) <= kSmallReferenceBytes) {
      const Terms with_itself(*reference_, reference->info(), policy_);
      const Piece all{.box = whole(candidate().shape), .values = reference, .is_region = true};
      scales_ = reference_->measure(all, with_itself, {}, resources(), {}).values.scales();
    } else {
      return waiting_.push_back({lasts ? std::move(piece) : lasting(std::move(piece)), std::move(tally)});
    }
    tally = with_scales(piece, std::move(tally));
  }
  accept(piece, std::move(tally), lasts);
}

/// Blocks that passed may have been overwritten since the first pass, so the sizes of the errors come from
/// it.
Tally ArrayComparison::with_scales(const Piece& piece, Tally first_pass) const {
  if (judged_terms().under_limits(first_pass.values, scales_).apply_scales()) return first_pass;
  Piece judged = piece;
  judged.values = as_judged(piece.values);
  Tally tally = reference_->measure(judged, judged_terms(), scales_, resources(), {});
  for (std::size_t i = 0; i < tally.values.fields.size(); ++i) {
    FieldSummary& field = tally.values.fields[i];
    const FieldSummary& first = first_pass.values.fields[i];
    field.summary.max_abs = first.summary.max_abs;
    field.summary.max_rel = first.summary.max_rel;
    field.summary.max_ulp = first.summary.max_ulp;
    field.summary.error_squares = first.summary.error_squares;
    if (field.summary.mismatches > 0) continue;
    field.summary.worst = first.summary.worst;
    field.worst = first.worst;
  }
  return tally;
}

void ArrayComparison::accept(const Piece& piece, Tally tally, bool lasts) {
  const unsigned rank = context_.ranks.rank();
  tally.values.set_rank(rank);
  switch (piece.kind) {
    case Piece::Kind::Copy: return result_.copies.merge(tally.values);
    case Piece::Kind::Halo: return result_.halo.add(tally.values, rank, piece.layer);
    case Piece::Kind::Boundary: return result_.boundary.add(tally.values, rank, piece.layer);
    case Piece::Kind::Owned: break;
  }
  if (piece.is_region) {
    if (context_.heat_maps != nullptr && to_draw_) to_draw_->push_back(piece);
  } else if (reference_->values() && reference_->may_fail(tally)) {
    const ValueComparison values = judged_terms().under_limits(tally.values, scales_);
    keep_for_heat_map(piece, values, lasts);
    if (context_.explain) {
      Piece judged = piece;
      judged.values = as_judged(piece.values);
      result_.evidence.examine(reference_->values(), judged, values, context_);
    }
  }
  result_.owned.merge(std::move(tally));
}

/// Only pieces that fail are kept, and the rest is drawn from the reference. If every piece is within a limit
/// on the norm, so is the whole.
void ArrayComparison::keep_for_heat_map(const Piece& piece, const ValueComparison& values, bool lasts) {
  const HeatMapQuota* quota = context_.heat_maps;
  if (quota == nullptr || !to_draw_ || candidate().count() < 2 ||
      !quota->has_room(slot_, candidate().count()))
    return;
  ArrayReport alone{.verdict = Verdict::Same};
  values.report(alone);
  if (alone.verdict == Verdict::Same) return;
  // So far down a step's failures, it has no hope of a heat map.
  if (to_draw_->empty() && context_.store != nullptr &&
      ++context_.store->held().arrays_to_draw > std::uint64_t{2} * quota->size())
    return to_draw_.reset();
  try {
    to_draw_->push_back(lasts ? piece : lasting(piece));
  } catch (const std::exception&) {
    to_draw_.reset();
  }
}

Piece ArrayComparison::lasting(Piece piece) const {
  piece.mask = nullptr;  // It has been compared already.
  return context_.store != nullptr ? context_.store->keep(std::move(piece)) : piece;
}

ArrayComparison::Need ArrayComparison::needs_another_pass() const {
  if (!compares_values()) return Need::Nothing;
  if (takes_a_factor_ && !fit_ && (policy_.equivalence.shared || !waiting_.empty())) return Need::Factor;
  return waiting_.empty() ? Need::Nothing : Need::Scale;
}

void ArrayComparison::use_fit(const Fit& fit) {
  result_.fit = fit_ = fit;
  if (fit.factor != 1.0) {
    const ArrayPtr outline = dense_array(candidate().type, {0}, nullptr);
    fitted_terms_.emplace(*reference_,
                          ArrayInfo{divided(outline, fit.factor)->info().type, candidate().shape}, policy_);
  }
  for (WaitingPiece& waiting : std::exchange(waiting_, {}))
    compare(std::move(waiting.piece), {}, /*lasts=*/true);
}

std::vector<Quad> ArrayComparison::measured_scales() const {
  Summaries all = result_.owned.values;
  for (const WaitingPiece& waiting : waiting_) {
    if (waiting.first_pass && waiting.piece.kind == Piece::Kind::Owned) all.merge(waiting.first_pass->values);
  }
  return all.scales();
}

void ArrayComparison::use_scales(std::vector<Quad> scales) {
  if (waiting_.empty()) return;
  scales_ = std::move(scales);
  scales_.resize(judged_terms().pairing().fields().size());
  for (WaitingPiece& waiting : std::exchange(waiting_, {}))
    accept(waiting.piece, with_scales(waiting.piece, std::move(waiting.first_pass).value()), /*lasts=*/true);
}

ArrayPtr ArrayComparison::as_judged(const ArrayPtr& values) const {
  return fitted_terms_ ? divided(values, fit_.value().factor) : values;
}

/// Dividing takes buffers of its own.
Resources ArrayComparison::resources() const {
  const Resources& all = context_.resources;
  return {all.workers, fitted_terms_ ? all.memory_bytes / 2 : all.memory_bytes, all.on_progress};
}

}  // namespace assay
