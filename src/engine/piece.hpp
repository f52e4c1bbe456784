#pragma once

// A piece is some cells of a candidate array. A comparison takes its candidate as pieces, which may come from
// files or from a running program, in any order and on any rank.

#include <functional>
#include <vector>

#include "blocks/plan.hpp"
#include "core/derived_array.hpp"

namespace assay {

/// Where one layer of ghost cells lies around its block.
struct GhostLayer {
  /// For each axis: -1 below the block, 1 above it, and 0 beside it.
  std::vector<std::int8_t> side;
  /// The greatest distance from the block along any axis, from 1.
  std::uint64_t depth = 0;

  auto operator<=>(const GhostLayer&) const = default;
};

/// A box of an array, or some of its rows by their ids. Its arrays have the box's extent.
struct Piece {
  /// A `Copy` is of shared cells that another block owns. The last two are ghosts: a `Halo` mirrors cells of
  /// the array, and a `Boundary` lies outside it.
  enum class Kind : std::uint8_t { Owned, Copy, Halo, Boundary };

  /// With ids, its first axis counts them. For ghosts, it is the cells that they mirror or are nearest to.
  Box box;
  /// Cells that the mask leaves out are 0.
  ArrayPtr values;
  /// Null if it leaves nothing out.
  ArrayPtr mask = nullptr;
  /// Of u64, ascending and from 0. Null for a box.
  ArrayPtr ids = nullptr;
  Kind kind = Kind::Owned;
  /// If set, `values` is the whole array, so that its chunks stay visible, and only `box` is to be read.
  bool is_region = false;
  GhostLayer layer = {};
  /// For ghosts: what they should hold.
  ArrayPtr expected = nullptr;
  /// For a box that is still in the caller's memory: the block that `values` is cut from, and where.
  const Array* block = nullptr;
  Shape start_in_block = {};

  [[nodiscard]] bool is_ghost() const { return kind == Kind::Halo || kind == Kind::Boundary; }
  [[nodiscard]] std::uint64_t cells() const { return element_count(box.extent); }
  /// Empty for a box.
  [[nodiscard]] std::vector<std::uint64_t> read_ids() const;
  /// Whether the mask leaves any cell in. It stops reading at the first.
  [[nodiscard]] bool keeps_a_cell() const;
};

/// A piece's values beside the same cells of the reference, ready to be swept.
struct AlignedPiece {
  /// `reference` is whole, and `candidate` is the piece's values or is derived from them.
  AlignedPiece(const ArrayPtr& reference, const Piece& piece, ArrayPtr candidate);
  AlignedPiece(const AlignedPiece&) = delete;
  AlignedPiece& operator=(const AlignedPiece&) = delete;
  ~AlignedPiece() = default;

  [[nodiscard]] Pair<const Array*> pair() const { return {arrays[0].get(), arrays[1].get()}; }

  std::vector<std::uint64_t> ids;
  Pair<ArrayPtr> arrays;
  Box region;
  /// Where the arrays' first element lies in the whole. Empty for the origin, and with ids.
  Shape start;
  /// Turns a flat index of the arrays into one of the whole. Empty if they are whole.
  std::function<std::uint64_t(std::uint64_t)> index_in_whole;
};

/// The cells of a whole array that a piece covers. Rows with ids are read into memory.
[[nodiscard]] ArrayPtr cells_under(const ArrayPtr& array, const Piece& piece);
/// A mask that leaves nothing out.
[[nodiscard]] ArrayPtr full_mask(const Shape& shape);
/// A piece whose mask leaves out all of its cells.
[[nodiscard]] Piece masked_piece(const Box& box, const DataType& type);
/// The values, with 0 wherever the mask of booleans has 0. A null mask changes nothing.
[[nodiscard]] ArrayPtr masked(ArrayPtr values, ArrayPtr mask);

}  // namespace assay
