#pragma once

// The pieces of one array that wait for the end of the step. Many small ones are joined as they come, so that
// neither their list nor the number of reads grows with the number of blocks.

#include "engine/piece_store.hpp"

namespace assay {

class KeptPieces {
 public:
  /// Copies a piece. All are boxes, or all have ids. Values may be null in all.
  void add(const Piece& piece, PieceStore& store);
  /// They hold the cells that were added, unless two of those overlap. Rows are in the order of their ids.
  [[nodiscard]] const std::vector<Piece>& all(PieceStore& store);

 private:
  void join_pending(PieceStore& store);

  std::vector<Piece> kept_;
  /// These are in memory of their own.
  std::vector<Piece> pending_;
  std::uint64_t pending_bytes_ = 0;
};

}  // namespace assay
