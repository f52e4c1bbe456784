#pragma once

// Shapes, boxes and grids of boxes: the index arithmetic of arrays with any number of axes.

#include <cstddef>
#include <cstdint>
#include <vector>

namespace assay {

/// A length or a coordinate per axis, slowest first. A scalar has no axes.
using Shape = std::vector<std::uint64_t>;

inline constexpr std::size_t kMaxRank = 64;

/// The elements from `start` up to `start + extent`.
struct Box {
  Shape start;
  Shape extent;

  bool operator==(const Box&) const = default;
};

/// Which boxes are cheap to read. `Any` is for memory, where short runs cost no system calls.
enum class StorageOrder { RowMajor, ColumnMajor, Any };

[[nodiscard]] inline std::uint64_t end_of(const Box& box, std::size_t axis) {
  return box.start[axis] + box.extent[axis];
}
[[nodiscard]] inline Shape reversed(const Shape& shape) { return {shape.rbegin(), shape.rend()}; }
[[nodiscard]] Box whole(const Shape& shape);
[[nodiscard]] bool overlap(const Box& first, const Box& second);
/// The boxes must overlap.
[[nodiscard]] Box intersection(const Box& first, const Box& second);
/// The smallest box around both.
[[nodiscard]] Box hull(const Box& first, const Box& second);
/// Whether the second box starts where the first ends along one axis, and the two together are a box.
[[nodiscard]] bool continues(const Box& first, const Box& second);
/// The parts below `coordinate`, and from it on.
[[nodiscard]] std::pair<Box, Box> cut(const Box& box, std::size_t axis, std::uint64_t coordinate);
/// Cuts a box of two or more elements across its slowest axis that is longer than 1.
[[nodiscard]] std::pair<Box, Box> halves(const Box& box);

/// Throws past `kMaxRank` axes or 2^63 elements.
[[nodiscard]] std::uint64_t element_count(const Shape& shape);
/// Throws past 2^63 bytes.
[[nodiscard]] std::uint64_t byte_count(const Shape& shape, std::size_t element_bytes);

[[nodiscard]] std::uint64_t flat_index(const Shape& coordinates, const Shape& shape);
[[nodiscard]] Shape coordinates_of(std::uint64_t index, const Shape& shape);
/// The flat index, in an array of `shape`, of the element that comes at `position` within `box`.
[[nodiscard]] std::uint64_t flat_index_within(const Box& box, std::uint64_t position, const Shape& shape);

/// Multiplies `unit` along the fastest axes first, up to `limit`, to at most `target` elements.
[[nodiscard]] Shape grow(Shape unit, const Shape& limit, std::uint64_t target,
                         StorageOrder order = StorageOrder::RowMajor);
/// The elements of a box that lie end to end in a flat array of `shape`.
[[nodiscard]] std::uint64_t run_length(const Shape& box, const Shape& shape,
                                       StorageOrder order = StorageOrder::RowMajor);

[[nodiscard]] constexpr std::uint64_t divide_up(std::uint64_t value, std::uint64_t divisor) {
  return value / divisor + (value % divisor == 0 ? 0 : 1);
}

/// A region cut into cells, numbered in C order. Cells are clipped to the region.
class Grid {
 public:
  /// Cuts at the multiples of `cell`, as chunks do.
  [[nodiscard]] static Grid aligned(const Box& region, const Shape& cell);
  /// Cuts from the region's own corner.
  [[nodiscard]] static Grid within(const Box& region, const Shape& cell);

  [[nodiscard]] std::uint64_t size() const { return size_; }
  [[nodiscard]] Box operator[](std::uint64_t number) const;
  [[nodiscard]] std::uint64_t number_of_cell_at(const Shape& coordinates) const;

 private:
  Grid(Box region, Shape cell, Shape anchor);

  Box region_;
  Shape cell_;
  Shape anchor_;
  Shape counts_;
  std::uint64_t size_;
};

/// Cuts a box into parts of at most `size_bytes`, or single elements, in the order of a file.
[[nodiscard]] Grid slices_of(const Box& box, std::size_t element_bytes, std::uint64_t size_bytes);

}  // namespace assay
