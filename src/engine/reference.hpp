#pragma once

// What a candidate is compared with: the trusted array itself, or its fingerprint. A reference measures
// pieces of the candidate, and judges their merged tally.

#include <memory>
#include <optional>

#include "engine/piece.hpp"
#include "engine/tally.hpp"
#include "engine/value_comparison.hpp"
#include "fingerprint/fingerprint.hpp"

namespace assay {

class Reference;

/// What is being compared with a reference, and under which limits.
class Terms {
 public:
  /// The reference and the policy must outlive it.
  Terms(const Reference& reference, ArrayInfo candidate, const Policy& policy);
  Terms(const Terms&) = delete;
  Terms& operator=(const Terms&) = delete;
  ~Terms() = default;

  [[nodiscard]] const ArrayInfo& candidate() const { return candidate_; }
  [[nodiscard]] const Policy& policy() const { return policy_; }
  /// These two are only for a reference that has values.
  [[nodiscard]] const TypePairing& pairing() const { return pairing_.value(); }
  /// The summaries under these limits. `scaled` multiplies the larger of their own scales and `scales`.
  [[nodiscard]] ValueComparison under_limits(const Summaries& summaries,
                                             std::span<const Quad> scales = {}) const;

 private:
  ArrayInfo candidate_;
  const Policy& policy_;
  std::optional<TypePairing> pairing_;
};

class Reference {
 public:
  virtual ~Reference() = default;

  [[nodiscard]] virtual Description description() const = 0;
  /// Null for a fingerprint. Fitting, scaling, ghosts, findings and heat maps all need values.
  [[nodiscard]] virtual const ArrayPtr& values() const = 0;
  /// Describes both sides, and notes how their shapes and types differ. True if values can be compared.
  virtual bool compare_forms(const Terms& terms, ArrayReport& entry) const = 0;
  /// With no `scales`, a limit that depends on them passes every finite value for now.
  [[nodiscard]] virtual Tally measure(const Piece& piece, const Terms& terms, std::span<const Quad> scales,
                                      const Resources& resources, const PassedBlocks& passed) const = 0;
  /// No mask is the same as one that leaves nothing out.
  [[nodiscard]] virtual Tally measure_mask(const Piece& piece, const Resources& resources) const = 0;
  /// False only if the pieces are sure to pass as far as they go. It costs far less than `judge`.
  [[nodiscard]] virtual bool may_fail(const Tally& tally) const = 0;
  virtual void judge(const Tally& tally, const Terms& terms, ArrayReport& entry) const = 0;
};

/// `mask` may be null.
[[nodiscard]] std::shared_ptr<const Reference> array_reference(ArrayPtr values, ArrayPtr mask = nullptr);

/// The fingerprints must outlive the result, and `mask` may be null. With `is_candidate`, the fingerprint is
/// what the user is testing, and the pieces are those of the trusted array.
[[nodiscard]] std::shared_ptr<const Reference> fingerprint_reference(const fingerprint::Fingerprint& values,
                                                                     const fingerprint::Fingerprint* mask,
                                                                     bool is_candidate = false);

/// The fingerprint sums of a piece of an array, and of its mask. A recorder needs them too.
[[nodiscard]] Tally sum_values(const Piece& piece, const ArrayInfo& array, const Resources& resources);
[[nodiscard]] Tally sum_mask(const Piece& piece, const Shape& shape, const Resources& resources);
[[nodiscard]] fingerprint::Fingerprint fingerprint_from(const Tally& tally, const ArrayInfo& array);

}  // namespace assay
