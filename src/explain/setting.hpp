#pragma once

#include <assay/report.hpp>
#include <functional>

#include "core/placement.hpp"

namespace assay::explain {

/// What findings need to know besides the evidence.
struct Setting {
  /// The candidate's.
  Shape shape;
  /// The result of the comparison: its counts, errors and limits.
  const ArrayReport& result;
  bool is_complex = false;
  /// One ULP of 1 in the narrower type, or 0 for integers.
  double epsilon = 0;
  /// Whether it is the norm that fails. A mismatch is then an error above `rel_l2` times the RMS.
  bool by_norm = false;
  IndexStyle style = {};
  /// The pieces of an array that a program has checked, and the rank of each. Empty for one between files.
  std::vector<Box> blocks = {};
  std::vector<unsigned> block_ranks = {};
  bool is_captured = false;
  /// Turns an index into the reference file's own, if they may differ.
  std::function<Shape(Shape)> locate = {};
  /// Whether the rows have been put in another order than the file's.
  bool is_keyed = false;
  /// No limit is offered for a member of a compound, since it would loosen the others too.
  bool is_member = false;
};

}  // namespace assay::explain
