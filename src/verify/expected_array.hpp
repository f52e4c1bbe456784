#pragma once

// What the golden holds for one check: its values, its mask and its boundary ghosts. Under a rule with
// `pair`, two of the golden's arrays are read as one.

#include <optional>

#include "checks/local_block.hpp"
#include "checks/selection.hpp"
#include "engine/reference.hpp"
#include "golden/golden.hpp"

namespace assay::capture {

/// The golden's values for the cells of one piece, with the piece's extent.
struct ExpectedCells {
  ArrayPtr values;
  /// Null if it leaves nothing out.
  ArrayPtr mask;
  /// For boundary ghosts: that of the array that records them.
  Shape face_shape = {};
};

class ExpectedArray {
 public:
  /// `keys` are those of one array, or of the two halves of a pair, and must be in the step. The golden and
  /// the step must outlive it.
  ExpectedArray(const Golden& golden, const RecordedStep& step, const std::vector<CheckKey>& keys);

  [[nodiscard]] const std::vector<std::string>& paths() const { return paths_; }
  [[nodiscard]] const ArrayInfo& info() const { return whole_.values->info(); }
  [[nodiscard]] std::shared_ptr<const Reference> reference() const;
  /// The shapes must be equal. Throws if the piece is of boundary ghosts that were not recorded.
  [[nodiscard]] ExpectedCells cells_for(const Piece& piece, const GhostBox* ghosts) const;
  /// The piece as a comparison takes it. Ghosts that either side masks are left out.
  [[nodiscard]] Piece to_compare(const Piece& piece, const GhostBox* ghosts) const;

 private:
  /// Has no values unless every path is there.
  [[nodiscard]] ExpectedCells open(const std::vector<std::string>& paths) const;

  const Golden& golden_;
  const RecordedStep& step_;
  std::vector<std::string> paths_;
  ExpectedCells whole_;
};

/// The cells that both masks leave in. Either may be null.
[[nodiscard]] ArrayPtr both_masks(const ArrayPtr& first, const ArrayPtr& second);

}  // namespace assay::capture
