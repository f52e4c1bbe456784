#pragma once

// Findings for an array that no rank holds whole. Each piece that fails is examined while it is at hand, and
// the evidence is merged. What goes wrong here costs the findings, and no more.

#include <optional>

#include "engine/context.hpp"
#include "engine/reference.hpp"
#include "findings/evidence.hpp"

namespace assay {

struct PieceEvidence {
  /// Unset unless a piece fails.
  std::optional<findings::Evidence> evidence;
  /// Whether a piece that fails could not be examined.
  bool is_incomplete = false;

  /// `values` has compared this piece, and no other.
  void examine(const ArrayPtr& reference, const Piece& piece, const ValueComparison& values,
               const Context& context);
  /// For a piece of an array that may be the reference with its axes in another order.
  void examine_shape(const ArrayPtr& reference, const Piece& piece, const Terms& terms,
                     const Context& context);
  void merge(const PieceEvidence& other, std::size_t max_runs);
};

}  // namespace assay
