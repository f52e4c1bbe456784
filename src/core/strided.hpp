#pragma once

// Walks and copies boxes of elements between two memory layouts that have any strides.

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "core/shape.hpp"

namespace assay {

/// The distance between neighbours along each axis.
using Strides = std::vector<std::int64_t>;

[[nodiscard]] Strides row_major_strides(const Shape& shape, std::size_t element_bytes);
[[nodiscard]] Strides column_major_strides(const Shape& shape, std::size_t element_bytes);

/// The distance from the element at `origin` to the one at `coordinates`.
[[nodiscard]] std::int64_t offset_of(const Shape& coordinates, const Shape& origin, const Strides& strides);

/// Whether a box of this extent lies under these strides as it would in dense C order.
[[nodiscard]] bool is_dense(const Shape& extent, const Strides& strides, std::size_t element_bytes);

/// A box laid out in two ways, with the axes merged wherever both layouts allow. Has at least one axis.
class StridedPair {
 public:
  struct Axis {
    std::uint64_t length;
    std::int64_t from;
    std::int64_t to;
  };

  StridedPair(const Shape& extent, const Strides& from, const Strides& to, std::size_t element_bytes);

  [[nodiscard]] std::vector<Axis>& axes() { return axes_; }

  /// Calls `visit(from_offset, to_offset)` at the start of each row along the last axis.
  template <class Visit>
  void for_each_row(Visit visit) const {
    std::array<std::uint64_t, kMaxRank + 1> position{};
    std::int64_t from = 0;
    std::int64_t to = 0;
    for (;;) {
      visit(from, to);
      std::size_t axis = axes_.size() - 1;
      for (;;) {
        if (axis-- == 0) return;
        const Axis& along = axes_[axis];
        from += along.from;
        to += along.to;
        if (++position[axis] < along.length) break;
        position[axis] = 0;
        from -= along.from * static_cast<std::int64_t>(along.length);
        to -= along.to * static_cast<std::int64_t>(along.length);
      }
    }
  }

  /// Calls `visit(from_offset, to_offset, count)` for each run of elements that is dense in both layouts.
  template <class Visit>
  void for_each_run(Visit visit) const {
    const Axis row = axes_.back();
    const bool dense = row.from == element_bytes_ && row.to == element_bytes_;
    for_each_row([&](std::int64_t from, std::int64_t to) {
      if (dense) return visit(from, to, row.length);
      for (std::uint64_t i = 0; i < row.length; ++i, from += row.from, to += row.to) visit(from, to, 1);
    });
  }

 private:
  std::vector<Axis> axes_;
  std::int64_t element_bytes_;
};

/// Copies a non-empty box between two layouts, whose strides are in bytes.
void copy_box(const Shape& extent, std::size_t element_bytes, const std::byte* from,
              const Strides& from_strides, std::byte* to, const Strides& to_strides);

}  // namespace assay
