#include <algorithm>

#include "device/resident_array.hpp"
#include "engine/entries.hpp"
#include "engine/fingerprint_verdict.hpp"
#include "engine/reference.hpp"
#include "fingerprint/builder.hpp"

namespace assay {
namespace {

using fingerprint::Fingerprint;

std::vector<fingerprint::Sums> sums_of(const Array& cells, const Piece& piece, const ArrayInfo& array,
                                       const Resources& resources) {
  fingerprint::FingerprintBuilder builder(array);
  if (piece.ids) {
    builder.add_rows(cells, piece.read_ids(), resources);
  } else if (piece.is_region) {
    if (array.count() > 0) builder.add(cells, piece.box, {}, resources);
  } else {
    builder.add(cells, whole(piece.box.extent), piece.box.start, resources);
  }
  return std::move(builder).take_sums();
}

class FingerprintReference : public Reference {
 public:
  FingerprintReference(const Fingerprint& stored, const Fingerprint* mask, bool is_candidate)
      : stored_(stored),
        mask_hash_(mask != nullptr ? mask->parts.at(0).hash : fingerprint::Hash()),
        is_candidate_(is_candidate) {}

  [[nodiscard]] Description description() const override { return {stored_.type, stored_.shape}; }
  [[nodiscard]] const ArrayPtr& values() const override { return none_; }

  bool compare_forms(const Terms& terms, ArrayReport& entry) const override {
    const Fingerprint outline = fingerprint::FingerprintBuilder(terms.candidate()).fingerprint();
    return compare_outlines(is_candidate_ ? outline : stored_, is_candidate_ ? stored_ : outline,
                            terms.policy(), entry);
  }

  [[nodiscard]] Tally measure(const Piece& piece, const Terms& terms, std::span<const Quad> /*scales*/,
                              const Resources& resources, const PassedBlocks& /*passed*/) const override {
    return sum_values(piece, terms.candidate(), resources);
  }

  [[nodiscard]] Tally measure_mask(const Piece& piece, const Resources& resources) const override {
    return piece.mask ? sum_mask(piece, stored_.shape.value(), resources) : Tally();
  }

  [[nodiscard]] bool may_fail(const Tally& tally) const override {
    const auto is_equal = [](const fingerprint::Sums& sums, const fingerprint::Part& part) {
      const fingerprint::SpecialValues& marks = sums.totals.marks;
      return sums.totals.hash == part.hash && marks.places == part.marks.places &&
             marks.bits == part.marks.bits && marks.nans == 0;
    };
    return tally.cells == stored_.count() &&
           (tally.mask_hash != mask_hash_ || !std::ranges::equal(tally.sums, stored_.parts, is_equal));
  }

  /// The sums of a part of an array say nothing about the whole.
  void judge(const Tally& tally, const Terms& terms, ArrayReport& entry) const override {
    if (tally.cells != stored_.count()) return;
    const Fingerprint summed = fingerprint_from(tally, terms.candidate());
    judge_fingerprints(is_candidate_ ? summed : stored_, is_candidate_ ? stored_ : summed, terms.policy(),
                       entry);
    if (tally.mask_hash != mask_hash_) add_reason(entry, Reason::Mask);
  }

 private:
  const Fingerprint& stored_;
  fingerprint::Hash mask_hash_;
  bool is_candidate_;
  ArrayPtr none_;
};

}  // namespace

Tally sum_values(const Piece& piece, const ArrayInfo& array, const Resources& resources) {
  Tally tally{.cells = array.shapeless ? 0 : piece.cells()};
  std::optional<fingerprint::Sums> on_device =
      piece.block != nullptr
          ? device::fingerprint_in_place(*piece.block, piece.start_in_block, piece.box, array.shape)
          : std::nullopt;
  if (on_device) {
    tally.sums.push_back(*std::move(on_device));
  } else {
    tally.sums = sums_of(*piece.values, piece, array, resources);
  }
  return tally;
}

Tally sum_mask(const Piece& piece, const Shape& shape, const Resources& resources) {
  if (!piece.mask) return {};
  return {.mask_hash = sums_of(*piece.mask, piece, {bool_type(), shape}, resources)[0].totals.hash};
}

Fingerprint fingerprint_from(const Tally& tally, const ArrayInfo& array) {
  fingerprint::FingerprintBuilder builder(array);
  if (!tally.sums.empty()) builder.merge(tally.sums);
  return builder.fingerprint();
}

std::shared_ptr<const Reference> fingerprint_reference(const Fingerprint& values, const Fingerprint* mask,
                                                       bool is_candidate) {
  return std::make_shared<FingerprintReference>(values, mask, is_candidate);
}

}  // namespace assay
