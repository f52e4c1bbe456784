#pragma once

// Checks a caller's `Layout`, and works out where its block lies in the global array and in memory.

#include <assay/layout.hpp>
#include <string>

#include "core/shape.hpp"
#include "core/strided.hpp"

namespace assay {

/// How a caller writes indices, for messages to it.
struct IndexStyle {
  bool reversed = false;
  std::uint8_t base = 0;

  bool operator==(const IndexStyle&) const = default;

  /// Such as "[3,4]", or "(5,4)" for Fortran.
  [[nodiscard]] std::string index_text(const Shape& coordinates) const;
  [[nodiscard]] std::string shape_text(const Shape& shape) const;
};

/// Where a block's cells lie in the caller's memory.
struct Addressing {
  /// From the caller's pointer to the first cell that is no ghost.
  std::int64_t first = 0;
  Strides strides;
};

/// A layout that has been checked, with its axes as files have them.
struct Placement {
  Shape global;
  /// The cells that are no ghosts. With ids, the slowest axis counts the block's own rows.
  Box held;
  /// `held` less the layers that belong to the next block.
  Box owned;
  Addressing bytes;
  /// In entries.
  Addressing mask;
  /// The layers of ghosts below and above the block, for each axis.
  Shape ghosts_low;
  Shape ghosts_high;
  std::uint64_t cells_with_ghosts = 0;
  IndexStyle style;
};

/// Throws unless the layout makes sense and lies inside its array. `stored` is that array's shape, if known.
[[nodiscard]] Placement resolve_layout(const Layout& layout, std::size_t element_bytes,
                                       const Shape* stored = nullptr, std::uint8_t index_base = 0);

/// Throws on a negative length, or past the limit on axes.
[[nodiscard]] Shape shape_from(const Axes& lengths, std::string_view what);

}  // namespace assay
