#pragma once

#include <assay/report.hpp>
#include <functional>

#include "core/placement.hpp"

// What is known of a failure besides its values: the result of the comparison, the decomposition, and the
// facts of the run.
namespace assay::findings {

/// What a running program knows about a check, besides its values.
struct RunFacts {
  enum class Halo : std::uint8_t { NotDeclared, Passed, Failed };

  /// Whether earlier arrays were overwritten with the golden's, as under `--resync` and in a replay.
  bool is_resynced = false;
  /// The ghost cells of the inputs that the array was computed from, or else its own.
  Halo halo = Halo::NotDeclared;
  /// Whether ranks hold different copies of an array that each of them checks whole.
  bool ranks_disagree = false;
  /// Whether copies of shared cells differ from the golden, and were not judged.
  bool unjudged_copies_differ = false;
};

/// What findings need to know besides the evidence.
struct FailureContext {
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
  RunFacts run = {};
};

}  // namespace assay::findings
