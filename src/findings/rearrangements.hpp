#pragma once

#include <optional>

#include "findings/failed_array.hpp"
#include "findings/probes.hpp"
#include "findings/relations.hpp"

// Guesses whether the candidate is the reference shifted, transposed or byte-swapped, and undoes that.
namespace assay::findings {

struct RearrangementGuess {
  Rearrangement rearrangement;
  /// Errors above this are not accounted for by the rearrangement.
  double large_error;
};

/// A few mismatches of a sample of the piece.
[[nodiscard]] std::vector<ProbedCell> cells_to_probe(const Sample& sample, const Box& piece);

/// A rearrangement that would remove most of a sample's mismatches. `reference` reads the whole reference.
/// `rival` is a relation that does so too, if there is one.
[[nodiscard]] std::optional<RearrangementGuess> guess_rearrangement(const FailedArray& failed,
                                                                    Reader& reference, const Sample& sample,
                                                                    const Relation* rival);

/// For arrays of different shapes: the order of axes under which a few of their cells agree.
[[nodiscard]] std::optional<RearrangementGuess> guess_new_axes(const FailedArray& failed);

/// The two sides with the rearrangement undone, both of the candidate's shape.
[[nodiscard]] Pair<ArrayPtr> undo(const Rearrangement& rearrangement, const FailedArray& failed);

}  // namespace assay::findings
