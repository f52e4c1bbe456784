#pragma once

#include "diff/walk.hpp"

// The second phase of a comparison of files: the arrays that the walk left for later, either to balance them
// over the ranks by size, or because they share a fitted factor.

namespace assay {

/// Who compares each of some arrays.
struct Assignment {
  static constexpr unsigned kAllRanks = ~0U;

  std::vector<unsigned> owners;
};

/// Balances the bytes. The largest arrays are split among all ranks, for as long as that saves more than
/// the ranks lose by meeting; each other one goes whole to the rank that has least.
[[nodiscard]] Assignment assign_by_size(const std::vector<LargeArrays>& arrays, unsigned ranks);

/// Compares the arrays that the ranks' walks left, and adds this rank's entries and their positions.
void compare_large_arrays(const Pair<Source*>& roots, const EngineOptions& options, const Ranks& ranks,
                          WalkResult& walked, Report& report);

}  // namespace assay
