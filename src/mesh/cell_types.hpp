#pragma once

// The shapes of cells: which orders of their nodes are rotations of each other, and what their faces are.

#include <vector>

#include "mesh/geometry.hpp"

namespace assay::mesh {

/// VTK's numbers, and three for elements whose nodes Exodus lists in another order.
enum CellType : std::uint8_t {
  kVertex = 1,
  kPolyVertex = 2,
  kLine = 3,
  kPolyLine = 4,
  kTriangle = 5,
  kStrip = 6,
  kPolygon = 7,
  kPixel = 8,
  kQuad = 9,
  kTetrahedron = 10,
  kVoxel = 11,
  kHexahedron = 12,
  kWedge = 13,
  kPyramid = 14,
  kLine3 = 21,
  kTriangle6 = 22,
  kQuad8 = 23,
  kTetrahedron10 = 24,
  kPyramid13 = 27,
  kQuad9 = 28,
  kTriangle7 = 34,
  kPolyhedron = 42,
  kExodusHexahedron20 = 200,
  kExodusHexahedron27 = 201,
  kExodusWedge15 = 202,
  kUnknownType = 255,
};

/// A voxel is a hexahedron, a polygon of three nodes a triangle, and so on. It reorders the nodes to suit.
[[nodiscard]] std::uint8_t usual_type(std::uint8_t type, std::span<Index> nodes);

/// Entry i is the place that node i has in the rotated cell.
using Rotation = std::vector<Index>;

/// Every rotation of a cell, with none first. A mirror image is no rotation, apart from a line's. There is
/// only the first for a type whose nodes are not known, and for one with any number of corners.
[[nodiscard]] std::vector<Rotation> rotations_of(std::uint8_t type, std::size_t node_count);

/// 0 for a type that is not known.
[[nodiscard]] int dimension_of(std::uint8_t type);

/// What bounds a cell: faces, the edges of a flat one, or the ends of a line. Each has a bit for each of its
/// corners, and they come in the order of Exodus's sides. Empty for a type with any number of corners.
[[nodiscard]] std::span<const unsigned> faces_of(std::uint8_t type);

}  // namespace assay::mesh
