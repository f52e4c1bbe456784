#pragma once

// Matches two meshes by position and connectivity. Cells are matched by the sites of their nodes, and points
// through their cells. That tells coincident points apart, and pairs every copy of a point that pieces share.

#include <memory>

#include "mesh/sites.hpp"

namespace assay::mesh {

inline constexpr double kDefaultTolerance = 1e-3;

/// Entry i of both lists is one pair. They go in the reference's order, and either may have repeats.
using Pairs = std::array<std::vector<Index>, 2>;

struct Match {
  std::array<std::shared_ptr<const Geometry>, 2> meshes;
  Sites sites = {};
  Pairs points = {};
  Pairs cells = {};
  /// The first point or cell that has no partner, in words. Empty if the meshes are the same.
  std::string unmatched = {};

  [[nodiscard]] Geometries geometries() const { return {meshes[0].get(), meshes[1].get()}; }
};

/// `tolerance` is as for `join_near_sites`.
[[nodiscard]] Match match_meshes(std::array<std::shared_ptr<const Geometry>, 2> meshes, double tolerance);

}  // namespace assay::mesh
