#pragma once

// Under a rule with `pair`, a program checks the real and the imaginary part of an array one after the other.
// Their pieces wait here until the end of the step, when they are joined.

#include <functional>
#include <optional>
#include <unordered_map>

#include "checks/local_block.hpp"
#include "checks/selection.hpp"
#include "engine/piece_store.hpp"

namespace assay::capture {

class PairedChecks {
 public:
  /// The store must outlive it.
  explicit PairedChecks(PieceStore& store) : store_(store) {}

  void keep(const CheckKey& half, const BlockPiece& piece);
  /// Visits this rank's complex pieces. Throws unless it has checked the same blocks of both halves.
  void for_each_piece(const PairedKeys& pair,
                      const std::function<void(const Piece&, const GhostBox*)>& visit) const;
  void clear() { kept_.clear(); }

 private:
  struct KeptPiece {
    Piece cells;
    std::optional<GhostBox> ghosts;
  };

  PieceStore& store_;
  /// By field.
  std::unordered_map<std::string, std::vector<KeptPiece>> kept_;
};

/// What two halves are together. Throws unless they are floats of one type and shape.
[[nodiscard]] ArrayInfo paired_info(const PairedKeys& pair, const ArrayInfo& real,
                                    const ArrayInfo& imaginary);

}  // namespace assay::capture
