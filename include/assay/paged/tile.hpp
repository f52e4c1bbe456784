#pragma once

// Copies a tile of a `PagedArray` into plain memory, so that a stencil can run over it at full speed.

#include <algorithm>
#include <array>
#include <assay/error.hpp>
#include <assay/paged/array.hpp>
#include <string>

namespace assay {

/// What a halo holds beyond the edge of the array.
enum class Edge { Zero, Nearest, Periodic };

/// One thread's copy of a tile of an array in C order, with a halo all round it, corners included.
/// Tiles are numbered in C order, and those at the far edges are cut short.
template <class T, std::size_t Rank>
class Tile {
  static_assert(Rank > 0);

 public:
  using Index = std::array<std::size_t, Rank>;

  /// `shape` is the array's, and `extent` that of a whole tile without its halo. It starts at tile 0.
  Tile(const Index& shape, const Index& extent, std::size_t halo = 0, Edge edge = Edge::Zero)
      : shape_(shape), whole_extent_(extent), halo_(halo), edge_(edge) {
    std::size_t cells = 1;
    for (std::size_t axis = Rank; axis-- > 0;) {
      if (extent[axis] == 0) throw Error("a tile cannot have an empty axis");
      extent_[axis] = whole_extent_[axis] = std::min(extent[axis], shape[axis]);
      strides_[axis] = static_cast<std::ptrdiff_t>(cells);
      first_ += halo * cells;
      array_size_ = product(array_size_, shape[axis]);
      cells = product(cells, extent_[axis] + product(2, halo));
      count_ *= tiles_along(axis);
    }
    cells_.reset(new T[cells]());
  }

  /// How many tiles cover the array.
  [[nodiscard]] std::size_t count() const { return count_; }
  /// Of the current tile, in the array and without the halo.
  [[nodiscard]] const Index& origin() const { return origin_; }
  [[nodiscard]] const Index& extent() const { return extent_; }

  /// Leaves the cells as they are, for a caller that will fill them.
  void move_to(std::size_t number) {
    if (number >= count_)
      throw Error("there is no tile " + std::to_string(number) + " among " + std::to_string(count_));
    for (std::size_t axis = Rank; axis-- > 0; number /= tiles_along(axis)) {
      origin_[axis] = number % tiles_along(axis) * whole_extent_[axis];
      extent_[axis] = std::min(whole_extent_[axis], shape_[axis] - origin_[axis]);
    }
  }

  /// Moves to a tile, and fills it and its halo.
  void read(const PagedArray<T>& array, std::size_t number) {
    check_size(array);
    move_to(number);
    read_from<0>(array, 0, cells_.get() + first_);
  }

  /// Writes the tile, without its halo.
  void write(PagedArray<T>& array) const {
    check_size(array);
    if (count_ == 0) throw Error("an empty array has no tile to write");
    write_from<0>(array, 0, cells_.get() + first_);
  }

  /// Counts from the tile's origin, so the halo starts at -halo. Not checked. The last axis is contiguous.
  template <class... Integers>
  T& operator()(Integers... index) {
    return cells_[position_of(index...)];
  }
  template <class... Integers>
  const T& operator()(Integers... index) const {
    return cells_[position_of(index...)];
  }

 private:
  static std::size_t product(std::size_t left, std::size_t right) {
    if (right != 0 && left > PTRDIFF_MAX / right) throw Error("a tile or its array has too many elements");
    return left * right;
  }

  [[nodiscard]] std::size_t tiles_along(std::size_t axis) const {
    return shape_[axis] == 0 ? 0 : (shape_[axis] - 1) / whole_extent_[axis] + 1;
  }

  template <class... Integers>
  [[nodiscard]] std::size_t position_of(Integers... index) const {
    static_assert(sizeof...(index) == Rank, "a tile takes one index for each axis");
    const std::array<std::ptrdiff_t, Rank> steps{static_cast<std::ptrdiff_t>(index)...};
    std::ptrdiff_t offset = steps[Rank - 1];
    for (std::size_t axis = 0; axis + 1 < Rank; ++axis) offset += steps[axis] * strides_[axis];
    return first_ + static_cast<std::size_t>(offset);
  }

  void check_size(const PagedArray<T>& array) const {
    if (array.size() != array_size_)
      throw Error("the tile is for an array of " + std::to_string(array_size_) + " elements, not " +
                  std::to_string(array.size()));
  }

  /// The array's coordinate that supplies a step of the tile. Unset for a zero.
  [[nodiscard]] std::optional<std::size_t> source_of(std::size_t axis, std::ptrdiff_t step) const {
    const auto length = static_cast<std::ptrdiff_t>(shape_[axis]);
    const std::ptrdiff_t at = static_cast<std::ptrdiff_t>(origin_[axis]) + step;
    if (at >= 0 && at < length) return at;
    if (edge_ == Edge::Zero) return std::nullopt;
    return edge_ == Edge::Nearest ? (at < 0 ? 0 : length - 1) : (at % length + length) % length;
  }

  /// `outer` is the flat index over the axes before this one, at which `cells` has step 0 on all the others.
  template <std::size_t Axis>
  void read_from(const PagedArray<T>& array, std::optional<std::size_t> outer, T* cells) {
    const auto halo = static_cast<std::ptrdiff_t>(halo_);
    for (std::ptrdiff_t step = -halo; step < static_cast<std::ptrdiff_t>(extent_[Axis]) + halo; ++step) {
      std::optional<std::size_t> source = outer ? source_of(Axis, step) : std::nullopt;
      if (source) *source += *outer * shape_[Axis];
      if constexpr (Axis + 1 < Rank) {
        read_from<Axis + 1>(array, source, cells + step * strides_[Axis]);
      } else if (!source) {
        std::memset(static_cast<void*>(cells + step), 0, sizeof(T));
      } else {
        const std::size_t at = origin_[Axis] + static_cast<std::size_t>(step);
        const std::size_t end = std::min(shape_[Axis], origin_[Axis] + extent_[Axis] + halo_);
        const std::size_t run = at < end ? end - at : 1;  // Before the array, `at` has wrapped round.
        array.read(*source, run, cells + step);
        step += static_cast<std::ptrdiff_t>(run) - 1;
      }
    }
  }

  template <std::size_t Axis>
  void write_from(PagedArray<T>& array, std::size_t outer, const T* cells) const {
    const std::size_t first = outer * shape_[Axis] + origin_[Axis];
    if constexpr (Axis + 1 < Rank) {
      for (std::size_t step = 0; step < extent_[Axis]; ++step, cells += strides_[Axis])
        write_from<Axis + 1>(array, first + step, cells);
    } else {
      array.write(first, extent_[Axis], cells);
    }
  }

  Index shape_;
  Index whole_extent_;
  std::size_t halo_;
  Edge edge_;
  std::size_t array_size_ = 1;
  std::size_t count_ = 1;
  Index origin_{};
  Index extent_{};
  std::array<std::ptrdiff_t, Rank> strides_{};
  /// The position of the origin's cell.
  std::size_t first_ = 0;
  std::unique_ptr<T[]> cells_;  // NOLINT(modernize-avoid-c-arrays): a vector of bool has no array.
};

}  // namespace assay
