#pragma once

#include "compare/overlap.hpp"
#include "diff/walk_partition.hpp"

// Finding the one sign, phase or factor that all the arrays of a group must carry under fit = "group".

namespace assay {

/// What one pair of arrays adds to the factor of its group.
struct Contribution {
  /// Among the arrays that the walk left.
  std::size_t position = 0;
  /// Unset if their values cannot be paired.
  std::optional<Overlap> overlap = std::nullopt;
  /// Why they could not be read, if so.
  std::string error = {};
};

/// Gives each of the arrays that share a factor that factor, or an error. The contributions may come in any
/// order. Returns warnings.
[[nodiscard]] std::vector<std::string> fit_shared_factors(std::vector<Contribution> contributions,
                                                          std::vector<LargeArrays>& arrays);

}  // namespace assay
