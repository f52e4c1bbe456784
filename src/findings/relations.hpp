#pragma once

#include "findings/evidence.hpp"
#include "findings/failed_array.hpp"
#include "findings/sample.hpp"

// Guesses how the candidate's values follow from the reference's: by a factor, an offset, conjugation, or
// rounding to a narrower type.
namespace assay::findings {

struct RelationGuess {
  Relation relation;
  /// Of the sample's mismatches.
  double share;
};

/// The few relations that hold in too many of a sample's mismatches to be chance, the strongest first.
[[nodiscard]] std::vector<RelationGuess> guess_relations(const Sample& sample, const FailedArray& failed,
                                                         const Pair<const DataType*>& types);

[[nodiscard]] bool holds(const Relation& relation, Number reference, Number candidate);

}  // namespace assay::findings
