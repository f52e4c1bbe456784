#pragma once

// A call that has been found to make sense, as a block of a global array. It hands out the block's cells as
// pieces, and can write them. It points into the caller's memory, so it lasts only as long as the call.

#include <functional>

#include "checks/call.hpp"
#include "checks/halo.hpp"
#include "engine/piece.hpp"

namespace assay::capture {

/// A piece, and where the block holds it.
struct BlockPiece {
  Piece cells;
  /// From the block's first cell that is no ghost. With ids, only the first axis counts.
  Strides local_start;
  /// With ids: how far each of the piece's rows lies after that.
  std::vector<std::uint64_t> local_rows = {};
  /// Null unless it is of ghosts.
  const GhostBox* ghosts = nullptr;
};

/// Which pieces are wanted, besides those that the block owns.
struct PieceChoice {
  /// `Readable` leaves out the copies that have no valid id, and those of boundary ghosts.
  enum class Copies : std::uint8_t { None, Readable, All };
  Copies copies = Copies::None;
  bool halo = false;
  bool boundary = false;
};

using PieceVisitor = std::function<void(const BlockPiece&)>;

class LocalBlock {
 public:
  explicit LocalBlock(const Call& call);
  LocalBlock(const LocalBlock&) = delete;
  LocalBlock& operator=(const LocalBlock&) = delete;
  ~LocalBlock() = default;

  [[nodiscard]] const Call& call() const { return call_; }
  [[nodiscard]] const Placement& placement() const { return placement_; }
  /// As it is stored in a golden.
  [[nodiscard]] const DataType& type() const { return held_.values->info().type; }
  [[nodiscard]] bool has_ids() const { return call_.layout.ids.data() != nullptr; }
  [[nodiscard]] bool has_mask() const { return held_.mask != nullptr; }
  [[nodiscard]] bool has_halo() const { return !halo_.empty(); }
  [[nodiscard]] bool is_on_device() const { return !call_.values && !is_in_host_memory(); }
  /// If so, several threads may call `write_box` at once.
  [[nodiscard]] bool is_in_host_memory() const;

  /// Empty unless the array is mapped, nobody has said which copy is meant, and the two may differ.
  [[nodiscard]] const std::string& doubt_about_host_copy() const { return doubt_about_host_copy_; }

  /// No piece is empty, and each lasts until `visit` returns. Throws on an id outside the array.
  void for_each_piece(const PieceChoice& choice, const PieceVisitor& visit) const;

  /// Replaces a piece's cells, except where `mask` has 0. Both arrays have the piece's extent, and the values
  /// have the size of the call's own type. The mask may be null.
  void write(const BlockPiece& piece, const Array& values, const Array* mask) const;
  /// Replaces a box that is given from the corner of a piece without ids.
  void write_box(const BlockPiece& piece, const Box& box, const std::byte* dense) const;

 private:
  /// The block with some of its ghosts.
  struct Cells {
    /// As the caller has them.
    ArrayPtr raw;
    /// As a golden has them.
    ArrayPtr values;
    ArrayPtr mask;
  };

  [[nodiscard]] Cells cells_with(const Shape& low, const Shape& high);
  /// Every array of the caller's is reached through here, so that any doubt about it is noted.
  [[nodiscard]] ArrayPtr in_memory(const ArrayInfo& info, const void* data, const Addressing& bytes,
                                   const DeviceAccess& access);
  /// Null if there is no list.
  [[nodiscard]] ArrayPtr list_of_rows(const Integers& list, const Strides& strides_bytes);
  /// A mask and ids are never in an OpenCL buffer.
  [[nodiscard]] DeviceAccess access_to_lists() const {
    return {.stream = call_.access.stream, .mapped = call_.access.mapped};
  }
  void visit_box(const Box& box, Piece::Kind kind, const PieceVisitor& visit) const;
  void visit_rows(const Box& rows, Piece::Kind kind, bool must_be_valid, const PieceVisitor& visit) const;
  void visit_ghosts(const GhostBox& ghosts, const PieceVisitor& visit) const;
  void write_rows(const BlockPiece& piece, const Array& values, const Array* mask) const;

  const Call& call_;
  Placement placement_;
  Halo halo_;
  std::string doubt_about_host_copy_;
  Cells held_;
  /// Set if there is a halo.
  Cells with_halo_;
  /// One entry for each row that is no ghost. Null if the layout has none.
  ArrayPtr ids_;
  ArrayPtr owned_;
};

}  // namespace assay::capture
