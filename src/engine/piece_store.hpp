#pragma once

// A program changes its arrays as soon as a check returns. Pieces that are needed at the end of the step are
// therefore copied: the first few MiB to memory, and the rest to a file that has no name.

#include <string>

#include "core/file.hpp"
#include "engine/piece.hpp"

namespace assay {

class PieceStore {
 public:
  /// The file goes in `folder`, or in the temporary folder if that is empty.
  explicit PieceStore(std::string folder) : folder_(std::move(folder)) {}

  /// Null stays null.
  [[nodiscard]] ArrayPtr keep(const ArrayPtr& array);
  [[nodiscard]] Piece keep(Piece piece);
  /// The copies must no longer be read.
  void clear();

  /// A step may have any number of arrays, so they count here what else they hold.
  struct Held {
    std::uint64_t mismatch_runs = 0;
    std::uint64_t arrays_to_draw = 0;
    /// Of small pieces that `KeptPieces` has yet to join.
    std::uint64_t pending_bytes = 0;
  };
  [[nodiscard]] Held& held() { return held_; }

 private:
  std::string folder_;
  std::uint64_t memory_bytes_ = 0;
  std::shared_ptr<File> file_;
  std::uint64_t file_bytes_ = 0;
  Held held_;
};

}  // namespace assay
