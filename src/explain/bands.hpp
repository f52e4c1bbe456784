#pragma once

#include <optional>

#include "explain/scatter.hpp"

// Mismatches along the faces of an array, or along the cuts between its blocks.
namespace assay::explain {

/// How deep the mismatches reach from some planes across one axis. 0 if there are none on that side.
struct Depths {
  std::uint64_t below = 0;
  std::uint64_t above = 0;
};

struct Bands {
  /// For each axis. Plane n lies between the coordinates n - 1 and n.
  std::vector<Shape> planes;
  std::vector<Depths> depths;
  Pattern pattern;
};

/// The low face's depth is `above`, and the high face's is `below`.
[[nodiscard]] std::optional<Bands> find_edges(const Scatter& scatter);

/// `blocks` tile the array. The pattern needs two axes if the mismatches lie only where seams cross.
[[nodiscard]] std::optional<Bands> find_seams(const Scatter& scatter, const std::vector<Box>& blocks);

}  // namespace assay::explain
