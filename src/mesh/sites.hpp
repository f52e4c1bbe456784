#pragma once

// Numbers the positions of two meshes' points, so that points in one place have one number: their site.

#include "mesh/geometry.hpp"

namespace assay::mesh {

using Geometries = std::array<const Geometry*, 2>;
/// For each point of the reference, and of the candidate. All are below the two meshes' number of points.
using Sites = std::array<std::vector<Index>, 2>;

[[nodiscard]] inline std::uint64_t mixed(std::uint64_t bits) {
  bits = (bits ^ bits >> 32) * 0x9e3779b97f4a7c15;
  return bits ^ bits >> 29;
}

/// Only equal coordinates share a site.
[[nodiscard]] Sites exact_sites(const Geometries& meshes);

/// Joins sites that lie closer than `tolerance` times the shortest edge that meets at either. Where no edge
/// meets, that length is the mesh's diagonal over the square root of its number of points.
void join_near_sites(const Geometries& meshes, double tolerance, Sites& sites);

}  // namespace assay::mesh
