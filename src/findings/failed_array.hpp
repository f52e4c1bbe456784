#pragma once

#include <functional>

#include "core/array.hpp"
#include "findings/batch.hpp"

// The input of `gather_evidence`: the two sides of an array that failed, or of one piece of it.
namespace assay::findings {

/// A failed array of numbers, or a piece of one.
struct FailedArray {
  /// The whole of it.
  ArrayPtr reference;
  /// The cells of `box`.
  ArrayPtr candidate;
  Box box;
  /// What makes a cell a mismatch.
  Tolerance tolerance;
  /// The reference's largest finite magnitude.
  double scale = 0;
  /// As the comparison counted them. 0 if no cell failed by itself.
  std::uint64_t mismatches = 0;
  /// Within the candidate. May be empty.
  Shape worst = {};
  /// Set if both arrays are some rows of a larger one. It turns their flat indices into that one's.
  std::function<std::uint64_t(std::uint64_t)> index_in_whole = {};
  /// The shape of the whole candidate, if it is not that of the reference.
  Shape other_shape = {};
  /// How many processes hold pieces.
  unsigned parts = 1;
};

}  // namespace assay::findings
