#pragma once

// Visits the cells of an array along a Z-order curve, which keeps neighbours close in time and so in the
// cache.

#include <algorithm>
#include <array>
#include <assay/error.hpp>
#include <cstddef>
#include <cstdint>
#include <string>
#include <tuple>

namespace assay {
namespace detail {

/// Visits the cells whose places on the curve are from `first` up to `end`.
template <std::size_t Rank, class Visit>
struct ZOrderWalk {
  using Index = std::array<std::size_t, Rank>;
  static constexpr unsigned kLeafLevel = Rank <= 2 ? 3 : Rank <= 4 ? 2 : 1;
  using Leaf = std::array<std::array<std::uint8_t, Rank>, std::size_t{1} << (kLeafLevel * Rank)>;

  static constexpr Leaf leaf() {
    Leaf cells{};
    for (std::size_t code = 0; code < cells.size(); ++code) {
      for (std::size_t bit = 0; bit < kLeafLevel * Rank; ++bit)
        cells[code][Rank - 1 - bit % Rank] |= static_cast<std::uint8_t>((code >> bit & 1) << (bit / Rank));
    }
    return cells;
  }
  static constexpr Leaf kLeaf = leaf();

  /// A cube whose side is 2^level. `place` is that of its first cell. Returns the place after its last.
  std::size_t walk(const Index& corner, unsigned level, std::size_t place) const {
    std::size_t cells = 1;
    for (std::size_t axis = 0; axis < Rank; ++axis)
      cells *= corner[axis] < shape[axis] ? std::min(shape[axis] - corner[axis], std::size_t{1} << level) : 0;
    if (cells == 0 || place >= end || place + cells <= first) return place + cells;
    if (level == 0 ||
        (level == kLeafLevel && cells == kLeaf.size() && place >= first && place + cells <= end)) {
      for (std::size_t i = 0; i < cells; ++i) {
        Index cell = corner;
        for (std::size_t axis = 0; axis < Rank; ++axis) cell[axis] += kLeaf[i][axis];
        std::apply(visit, cell);
      }
      return place + cells;
    }
    for (std::size_t child = 0; child < std::size_t{1} << Rank; ++child) {
      Index inner = corner;
      for (std::size_t axis = 0; axis < Rank; ++axis)
        inner[axis] += (child >> (Rank - 1 - axis) & 1) << (level - 1);
      place = walk(inner, level - 1, place);
    }
    return place;
  }

  Index shape;
  std::size_t first;
  std::size_t end;
  Visit& visit;
};

}  // namespace detail

/// Calls `visit(y, x)`, or `visit(z, y, x)` and so on, for each cell of any shape, along the Z-order curve.
/// For threads, it does only one of `parts` equal stretches of the curve.
template <std::size_t Rank, class Visit>
void for_each_in_z_order(const std::array<std::size_t, Rank>& shape, Visit visit, std::size_t part = 0,
                         std::size_t parts = 1) {
  if (part >= parts) throw Error("there is no part " + std::to_string(part) + " of " + std::to_string(parts));
  std::size_t cells = 1;
  unsigned level = 0;
  for (const std::size_t length : shape) {
    if (length == 0) return;
    if (cells > PTRDIFF_MAX / length) throw Error("the shape has too many cells to visit");
    cells *= length;
    while (std::size_t{1} << level < length) ++level;
  }
  const auto start_of = [&](std::size_t number) {
    return cells / parts * number + std::min(number, cells % parts);
  };
  detail::ZOrderWalk<Rank, Visit>{shape, start_of(part), start_of(part + 1), visit}.walk({}, level, 0);
}

}  // namespace assay
