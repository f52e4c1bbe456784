#pragma once

// One level of a plotfile, whose components are arrays over its whole domain.

#include "core/array.hpp"
#include "formats/amrex/headers.hpp"

namespace assay::amrex {

struct StoredLevel {
  struct StoredBox {
    /// Within the domain.
    Box cells;
    std::string path;
    /// Of the first component.
    std::uint64_t offset;
    /// The shape that is stored, which has any ghosts, and where the first cell lies in it.
    Shape stored;
    Shape start_in_stored;
    bool big_endian;
  };

  /// Reads the header of each box, and throws, naming the file, if one is damaged or truncated.
  StoredLevel(const std::string& folder, const Level& level, const std::vector<Fab>& fabs,
              std::size_t components);

  Shape shape;
  DataType type = number_type(kF64);
  /// Sorted by their starts.
  std::vector<StoredBox> boxes;
  /// The greatest extent of a box along each axis.
  Shape largest;
  std::uint64_t covered_cells = 0;
};

/// Cells that no box covers are holes.
[[nodiscard]] ArrayPtr component_of(std::shared_ptr<const StoredLevel> level, std::size_t component);

}  // namespace assay::amrex
