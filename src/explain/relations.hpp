#pragma once

#include "explain/evidence.hpp"
#include "explain/sample.hpp"

namespace assay::explain {

struct Guess {
  Relation relation;
  /// Of the sample's mismatches.
  double share;
};

/// The few relations that hold in too many of a sample's mismatches to be chance, the strongest first.
[[nodiscard]] std::vector<Guess> guess_relations(const Sample& sample, const Criterion& criterion,
                                                 const Pair<const DataType*>& types);

[[nodiscard]] bool holds(const Relation& relation, Number reference, Number candidate);

}  // namespace assay::explain
