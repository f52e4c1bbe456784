#pragma once

// Writes the golden's values into a program's inputs and outputs, so that each kernel starts from the trusted
// state. The caller must have compared a piece, or kept a copy of it, before it is written.

#include <atomic>
#include <optional>

#include "verify/expected_array.hpp"

namespace assay::capture {

/// Whether an array's shape, type and policy allow it to be written. Under `up_to` they do not, since the
/// rest of the program's state may carry the same factor.
[[nodiscard]] bool may_overwrite(const ArrayInfo& recorded, const ArrayInfo& checked, const Policy& policy);

/// Writes one piece.
class Overwriter {
 public:
  /// The arguments must outlive it. With a seed, the values are perturbed.
  Overwriter(const LocalBlock& block, const BlockPiece& piece, const ExpectedArray& expected,
             std::optional<std::uint64_t> seed);

  /// For the comparison to call. It writes the blocks that pass while they are in cache, which saves reading
  /// the golden again. It is empty where that is not possible or not worth it.
  [[nodiscard]] PassedBlocks write_passed_blocks();
  /// Writes the piece, unless that has written all of it.
  void finish() const;

 private:
  const LocalBlock& block_;
  const BlockPiece& piece_;
  const ExpectedArray& expected_;
  std::optional<std::uint64_t> seed_;
  ExpectedCells cells_;
  std::atomic<std::uint64_t> cells_written_ = 0;
};

}  // namespace assay::capture
