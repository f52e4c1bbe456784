#pragma once

#include <optional>

#include "explain/probes.hpp"
#include "explain/relations.hpp"
#include "explain/subject.hpp"

namespace assay::explain {

struct MoveGuess {
  Move move;
  /// Errors above this are not accounted for by the move.
  double gross_error;
};

/// A few mismatches of a sample of the piece.
[[nodiscard]] std::vector<Wanted> wanted_cells(const Sample& sample, const Box& piece);

/// A move that would remove most of a sample's mismatches. `reference` reads the subject's whole reference.
/// `rival` is a relation that does so too, if there is one.
[[nodiscard]] std::optional<MoveGuess> guess_move(const Subject& subject, Reader& reference,
                                                  const Sample& sample, const Relation* rival);

/// For arrays of different shapes: the order of axes under which a few of their cells agree.
[[nodiscard]] std::optional<MoveGuess> guess_new_axes(const Subject& subject);

/// The subject's two sides with the move undone, both of the candidate's shape.
[[nodiscard]] Pair<ArrayPtr> undo(const Move& move, const Subject& subject);

}  // namespace assay::explain
