#pragma once

#include <assay/report.hpp>
#include <functional>

#include "core/array.hpp"
#include "core/placement.hpp"

// What is known of a failure besides its values: the result of the comparison, the decomposition, and the
// facts of the run.
namespace assay::findings {

/// What a running program knows about a check, besides its values. The defaults suit a comparison of files.
struct RunFacts {
  enum class Outcome : std::uint8_t { NotChecked, Passed, Failed };

  CheckRole role = CheckRole::Check;
  unsigned ranks = 1;
  /// Whether the candidate was in the memory of a device.
  bool is_on_device = false;
  /// Whether inputs and outputs are overwritten with the golden's, as under `--resync` and in a replay.
  bool is_resynced = false;
  /// Whether an earlier check failed and was not overwritten, so that this array may only inherit its errors.
  bool follows_a_failure = false;
  /// The ghost cells that `halo` asked for: for an output, those of the inputs of the same call, and for any
  /// other array its own. Ghosts that were overwritten or loaded count as passed for an output.
  Outcome halo = Outcome::NotChecked;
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
  /// All the pieces of an array that a program has checked, passed or not, and the rank of each. They tell
  /// the seams between ranks from those between tiles. Empty for a comparison of files.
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
  /// The whole reference, as it was compared. Causes are tested on some of its cells. May be null.
  ArrayPtr reference = nullptr;
  /// The reference's values of the same field at its previous check, or at the previous time. It is ignored
  /// unless it has the reference's shape. May be null.
  ArrayPtr previous = nullptr;
};

}  // namespace assay::findings
