#pragma once

#include "blocks/sweep.hpp"
#include "explain/evidence.hpp"
#include "explain/subject.hpp"

namespace assay::explain {

/// What a pass is to test.
struct Questions {
  std::vector<Relation> relations = {};
  bool is_permuted = false;
  /// Set to count `Evidence::gross`.
  std::optional<double> gross_error = std::nullopt;
};

/// Sorts each mismatch in a region of two arrays of the subject's candidate's shape into a group.
[[nodiscard]] Evidence examine(const Subject& subject, const Pair<const Array*>& arrays, const Box& region,
                               const Questions& questions, const Resources& resources);

}  // namespace assay::explain
