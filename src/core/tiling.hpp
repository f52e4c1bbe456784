#pragma once

// Checks that the blocks of a distributed array cover each of its cells exactly once.

#include <array>
#include <functional>
#include <optional>
#include <vector>

#include "core/shape.hpp"

namespace assay {

/// How some boxes inside an array fall short of covering each cell once.
struct Tiling {
  struct Overlap {
    Shape cell;
    /// Positions in the list of boxes.
    std::array<std::size_t, 2> boxes;
  };

  std::uint64_t uncovered_cells = 0;
  std::uint64_t overlapped_cells = 0;
  /// These are at the lowest such cells.
  std::optional<Shape> first_gap;
  std::optional<Overlap> first_overlap;
};

/// Takes about n log n steps for the n boxes of a usual decomposition. `on_gap` is given boxes that make up
/// the cells that are not covered.
Tiling check_tiling(const Shape& shape, const std::vector<Box>& boxes,
                    const std::function<void(const Box&)>& on_gap = {});

}  // namespace assay
