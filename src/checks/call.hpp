#pragma once

#include <assay/check.hpp>
#include <functional>
#include <optional>

#include "core/derived_array.hpp"
#include "core/placement.hpp"

namespace assay::capture {

/// The arguments of one check, from any language.
struct Call {
  const void* data = nullptr;
  /// The elements at `data`, if that is known.
  std::size_t count = detail::kUnknownCount;
  /// A boolean may be wider than a byte, and true is anything but 0.
  DataType type;
  Layout layout;
  /// Whether the caller gave no layout, so that `layout` only describes its memory.
  bool is_whole = false;
  Limits limits;
  std::uint8_t index_base = 0;
  DeviceAccess access = {};
  /// If set, it stands in for `data`, and has the shape of the cells that the layout holds.
  ArrayPtr values = nullptr;
  /// For any role but `Check`, `data` may be written.
  CheckRole role = CheckRole::Check;
  /// For an input or output that has `values`: replaces a box of them with dense elements of `type`.
  std::function<void(const Box& box, const std::byte* dense)> write_values = nullptr;
};

/// Some cells of an array: a box of it, or some rows by their ids. Its arrays have the box's extent.
struct Piece {
  /// With ids, its first axis counts them.
  Box box;
  /// Cells that the mask leaves out are 0.
  ArrayPtr values;
  /// Null if the check has none.
  ArrayPtr mask;
  /// Of u64, ascending and from 0. Null for a box.
  ArrayPtr ids;
  /// Whether another block owns these cells.
  bool is_copy = false;
  /// For a box that is still in the caller's memory: the block that `values` is cut from, and where.
  const Array* block = nullptr;
  Shape start_in_block = {};

  /// Whether the mask leaves any cell in. It stops reading at the first.
  [[nodiscard]] bool keeps_a_cell() const;
};

/// A call that has been found to make sense. It points into the caller's memory.
class LocalBlock {
 public:
  explicit LocalBlock(const Call& call);

  [[nodiscard]] const Placement& placement() const { return placement_; }
  /// As it is stored.
  [[nodiscard]] const DataType& type() const { return values_->info().type; }
  [[nodiscard]] bool has_ids() const { return call_.layout.ids.data() != nullptr; }
  [[nodiscard]] bool has_mask() const { return mask_ != nullptr; }

  /// No piece is empty, and each lasts until `visit` returns. Throws on an id outside the array.
  void for_each_piece(bool with_copies, const std::function<void(const Piece&)>& visit) const;

 private:
  void visit_box(const Box& box, bool is_copy, const std::function<void(const Piece&)>& visit) const;
  void visit_rows(const Box& rows, bool copies, const std::function<void(const Piece&)>& visit) const;

  const Call& call_;
  Placement placement_;
  ArrayPtr values_;
  ArrayPtr mask_;
  /// One entry for each row that is no ghost. Null if the layout has none.
  ArrayPtr ids_;
  ArrayPtr owned_;
};

/// A mask that leaves nothing out.
[[nodiscard]] ArrayPtr full_mask(const Shape& shape);

}  // namespace assay::capture
