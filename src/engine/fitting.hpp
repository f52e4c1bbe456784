#pragma once

#include "blocks/sweep.hpp"
#include "compare/overlap.hpp"
#include "core/ranks.hpp"
#include "rules/rules.hpp"

// Finding the factor that `up_to` lets a candidate carry.
namespace assay {

/// Whether the policy allows a factor, and the types take one. Integers and strings do not. Throws for
/// floating-point values that cannot be fitted.
[[nodiscard]] bool takes_a_factor(const DataType& reference, const DataType& candidate, const Policy& policy);

/// Reads two prepared arrays of one shape that take a factor. Each of `ranks` reads a part, and all get the
/// result, which depends on no thread, rank or block.
[[nodiscard]] Overlap overlap_of(const Pair<const Array*>& arrays, const Resources& resources,
                                 const Ranks& ranks);

/// A candidate as it is to be judged.
struct Fitted {
  /// Unset if it takes no factor.
  std::optional<Fit> fit;
  /// The candidate divided by the factor, which points into it. Null if it is judged as it stands.
  ArrayPtr candidate;
};

/// Uses the policy's shared factor, or else finds the arrays' own. Every rank must call it.
[[nodiscard]] Fitted fit_candidate(const Pair<const Array*>& arrays, const Policy& policy,
                                   const Resources& resources, const Ranks& ranks = *single_process());

/// Gives a compared entry its fit, or a hint if `up_to` did not apply to values that failed.
void note_fit(const std::optional<Fit>& fit, const Policy& policy, ArrayReport& entry);

}  // namespace assay
