#pragma once

// Exodus's types of elements, as the cells of a mesh.

#include <cstdint>
#include <string>

namespace assay::exodus {

struct ElementType {
  /// One spelling for each family, such as "HEX".
  std::string family;
  std::uint8_t cell_type;
  /// So many sides of a shell are the shell itself, before those that are its edges.
  unsigned surfaces = 0;

  /// As `mesh::side_entity`. Sides count from 1.
  [[nodiscard]] std::uint64_t side(std::uint64_t cell, std::int64_t number) const;
};

/// `name` is a block's `elem_type`, and `dimensions` are those of the space.
[[nodiscard]] ElementType element_type(const std::string& name, std::uint64_t nodes,
                                       std::uint64_t dimensions);

}  // namespace assay::exodus
