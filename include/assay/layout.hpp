#pragma once

// Describes how a block in a program's memory relates to a global array: its position, ghost cells, strides
// and mask.

#include <array>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <iterator>
#include <type_traits>

namespace assay {

/// An integer for each axis, from a list or a container of any integer types. It neither allocates nor
/// throws: wrong values are reported by the call that uses them, and so on every rank.
class Axes {
 public:
  static constexpr std::size_t kMaxSize = 15;

  /// An integer of any type, so that a list may mix types without a narrowing error.
  class Entry {
   public:
    template <class Integer, std::enable_if_t<std::is_integral_v<Integer>, int> = 0>
    constexpr Entry(Integer value) : value_(static_cast<std::int64_t>(value)) {}
    constexpr operator std::int64_t() const { return value_; }

   private:
    std::int64_t value_;
  };

  constexpr Axes() = default;
  constexpr Axes(std::initializer_list<Entry> values) {
    for (const Entry value : values) push_back(value);
  }
  template <class Range, class Integer = std::decay_t<decltype(*std::begin(std::declval<const Range&>()))>,
            std::enable_if_t<std::is_integral_v<Integer>, int> = 0>
  constexpr Axes(const Range& values) {
    for (const Entry value : values) push_back(value);
  }

  constexpr void push_back(Entry value) {
    if (size_ < kMaxSize) values_[size_] = value;
    ++size_;
  }

  /// Above `kMaxSize`, the values past it were not kept.
  [[nodiscard]] constexpr std::size_t size() const { return size_; }
  [[nodiscard]] constexpr bool empty() const { return size_ == 0; }
  [[nodiscard]] constexpr std::int64_t operator[](std::size_t axis) const { return values_[axis]; }
  [[nodiscard]] constexpr std::int64_t& operator[](std::size_t axis) { return values_[axis]; }
  [[nodiscard]] constexpr const std::int64_t* begin() const { return values_.data(); }
  [[nodiscard]] constexpr const std::int64_t* end() const {
    return begin() + (size_ < kMaxSize ? size_ : kMaxSize);
  }

 private:
  std::array<std::int64_t, kMaxSize> values_{};
  std::size_t size_ = 0;
};

/// A pointer to booleans or integers of any width, or null.
class Integers {
 public:
  constexpr Integers() = default;
  constexpr Integers(std::nullptr_t /*none*/) {}
  template <class Integer, std::enable_if_t<std::is_integral_v<Integer>, int> = 0>
  constexpr Integers(const Integer* data) : Integers(data, sizeof(Integer), std::is_signed_v<Integer>) {}
  constexpr Integers(const void* data, std::size_t element_bytes, bool is_signed)
      : data_(data), element_bytes_(element_bytes), is_signed_(is_signed) {}

  [[nodiscard]] constexpr const void* data() const { return data_; }
  [[nodiscard]] constexpr std::size_t element_bytes() const { return element_bytes_; }
  [[nodiscard]] constexpr bool is_signed() const { return is_signed_; }

 private:
  const void* data_ = nullptr;
  std::size_t element_bytes_ = 0;
  bool is_signed_ = false;
};

/// Which axis is the fastest in memory, and how the axes are stored.
enum class Order {
  /// The last axis is the fastest in memory.
  C,
  /// The first axis is the fastest, and files have the axes reversed: Fortran's a(nx, ny) is C's a[ny][nx].
  Fortran,
  /// The first axis is the fastest, and files have the axes as listed: for a port that keeps its indices.
  ColumnMajor,
};

/// Where a block in this process's memory lies in a global array. Its pointer is to the first ghost cell.
struct Layout {
  /// The whole array's shape. Left out, it is the dataset's, or else the block's own.
  Axes global = {};
  /// The global index of the first cell that is no ghost. Left out, it is 0.
  Axes offset = {};
  /// The block's shape without ghosts. Left out, it reaches to the end of the array.
  Axes extent = {};
  /// Layers of ghost cells on each side of each axis, unless the next two say otherwise.
  Axes::Entry ghosts = 0;
  Axes ghosts_low = {};
  Axes ghosts_high = {};
  /// How many of the last layers of `extent` belong to the next block, if there is one: 1 along each axis
  /// where values sit on nodes or faces. Such copies are not written, but are read.
  Axes shared_high = {};
  /// From one cell to the next along each axis, in elements. Left out, the block and its ghosts are dense.
  Axes strides = {};
  Order order = Order::C;
  /// For checks. Cells whose entry is 0 are left out. It is dense, with the block's ghosts and order.
  Integers mask = {};
  /// For checks. The global index of each row along the slowest axis, in place of `offset`.
  Integers ids = {};
  /// For checks. One for each of `ids`: 0 marks a copy of a row that another block owns.
  Integers owned = {};
  /// From one element to the next, if they are members of structs or parts of complex numbers. `strides`
  /// count in these steps.
  Axes::Entry element_stride_bytes = 0;
  /// For checks without ids. So many layers of ghosts must be current, up to the ghosts that each side has.
  Axes::Entry halo = 0;
  /// Whether the halo includes edges and corners, and not only faces.
  bool halo_corners = false;
  /// The axes along which the halo wraps round, by their positions in the lists above, from 0.
  Axes periodic = {};
  /// For checks without ids or a halo. The blocks need not cover the array, as on a refined level of a grid.
  /// They must cover the same cells as the golden's did.
  bool partial = false;
};

}  // namespace assay
