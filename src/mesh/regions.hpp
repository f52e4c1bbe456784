#pragma once

// Which of the reference's points and cells lie on the mesh's boundary, and which where pieces meet.

#include "mesh/match.hpp"

namespace assay::mesh {

struct Regions {
  /// A cell is on the boundary if a face is, and on a seam if a node is. Either side's pieces make a seam.
  static constexpr std::uint8_t kBoundary = 1;
  static constexpr std::uint8_t kSeam = 2;

  std::vector<std::uint8_t> points;
  std::vector<std::uint8_t> cells;
};

[[nodiscard]] Regions find_regions(const Match& match);

}  // namespace assay::mesh
