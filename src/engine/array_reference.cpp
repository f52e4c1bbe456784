#include <algorithm>

#include "core/fail.hpp"
#include "engine/entries.hpp"
#include "engine/reference.hpp"

namespace assay {
namespace {

class ArrayReference : public Reference {
 public:
  ArrayReference(ArrayPtr values, ArrayPtr mask) : values_(std::move(values)), mask_(std::move(mask)) {}

  [[nodiscard]] Description description() const override { return describe(values_->info()); }
  [[nodiscard]] const ArrayPtr& values() const override { return values_; }

  bool compare_forms(const Terms& terms, ArrayReport& entry) const override {
    return assay::compare_forms(values_->info(), terms.candidate(), terms.pairing(), terms.policy().limits,
                                entry);
  }

  [[nodiscard]] Tally measure(const Piece& piece, const Terms& terms, std::span<const Quad> scales,
                              const Resources& resources, const PassedBlocks& passed) const override {
    ValueComparison values(terms.pairing(), shape(), terms.policy());
    if (!scales.empty()) static_cast<void>(values.apply_scales(scales));
    const AlignedPiece aligned(values_, piece, piece.values);
    values.add(aligned.pair(), aligned.region, resources, aligned.index_in_whole, passed);
    return {.values = {values.take_tallies()},
            .cells = values_->info().shapeless ? 0 : piece.cells(),
            .ran_on_a_device = values.ran_on_a_device()};
  }

  [[nodiscard]] Tally measure_mask(const Piece& piece, const Resources& resources) const override {
    if (!mask_ && !piece.mask) return {};
    if (mask_ && (mask_->info().shape != shape() || mask_->info().type.kind != DataType::Kind::Bool))
      fail("its mask in the golden is damaged");
    const ArrayPtr recorded = mask_ ? mask_ : full_mask(shape());
    const AlignedPiece aligned(recorded, piece, piece.mask ? piece.mask : full_mask(piece.box.extent));
    const TypePairing pairing(aligned.arrays[0]->info().type, aligned.arrays[1]->info().type);
    ValueComparison flags(pairing, shape(), {});
    flags.add(aligned.pair(), aligned.region, resources, aligned.index_in_whole);
    return {.mask = {flags.take_tallies()}};
  }

  [[nodiscard]] bool may_fail(const Tally& tally) const override {
    const auto differs = [](const FieldSummary& field) {
      return field.summary.mismatches > 0 || field.summary.max_abs > 0;
    };
    return std::ranges::any_of(tally.values.fields, differs) ||
           std::ranges::any_of(tally.mask.fields, differs);
  }

  void judge(const Tally& tally, const Terms& terms, ArrayReport& entry) const override {
    terms.under_limits(tally.values).report(entry);
    if (entry.origin) entry.origin->rank = tally.values.worst_rank;
    if (tally.mask.fields.empty()) return;
    const DataType flag = bool_type();
    const TypePairing pairing(flag, flag);
    ValueComparison flags(pairing, shape(), {});
    flags.merge(tally.mask.fields);
    if (add_failed_member("mask", Reason::Mask, flags, tally.mask.worst_rank, entry) && entry.origin)
      entry.origin->rank = tally.mask.worst_rank;
  }

 private:
  [[nodiscard]] const Shape& shape() const { return values_->info().shape; }

  ArrayPtr values_;
  ArrayPtr mask_;
};

}  // namespace

Terms::Terms(const Reference& reference, ArrayInfo candidate, const Policy& policy)
    : candidate_(std::move(candidate)), policy_(policy) {
  if (reference.values())
    pairing_.emplace(reference.values()->info().type, candidate_.type, policy.ignored_members());
}

ValueComparison Terms::under_limits(const Summaries& summaries, std::span<const Quad> scales) const {
  ValueComparison values(pairing(), candidate_.shape, policy_);
  if (!summaries.fields.empty()) values.merge(summaries.fields);
  static_cast<void>(values.apply_scales(scales));
  return values;
}

std::shared_ptr<const Reference> array_reference(ArrayPtr values, ArrayPtr mask) {
  return std::make_shared<ArrayReference>(std::move(values), std::move(mask));
}

}  // namespace assay
