#pragma once

// The points and cells of a mesh, in memory, with all of its pieces end to end.

#include <array>
#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "core/array.hpp"

namespace assay::mesh {

using Index = std::uint32_t;
using Point = std::array<double, 3>;

inline constexpr Index kNone = UINT32_MAX;
/// Of one mesh: its points, its cells, and the nodes of all its cells together.
inline constexpr std::uint64_t kMaxCount = (std::uint64_t{1} << 31) - 1;

struct Geometry {
  /// Where each piece starts.
  struct Piece {
    Index first_point;
    Index first_cell;

    bool operator==(const Piece&) const = default;
  };

  std::vector<Point> points;
  /// The nodes of cell i are from `starts[i]` up to `starts[i + 1]`.
  std::vector<Index> nodes;
  std::vector<Index> starts{0};
  /// As in cell_types.hpp.
  std::vector<std::uint8_t> types;
  /// Each of these two has an entry for every cell, or none at all. Ghosts are copies of other pieces' cells.
  std::vector<Index> blocks;
  std::vector<bool> is_ghost;
  std::vector<std::string> block_names;
  /// For each polyhedron, its faces end to end, each as its number of nodes and then those.
  std::map<Index, std::vector<Index>> faces;
  std::vector<Piece> pieces;
  /// Whether pieces may hold the same cell without marking it as a ghost, as those of a grid may.
  bool pieces_overlap = false;

  bool operator==(const Geometry&) const = default;

  [[nodiscard]] Index cell_count() const { return static_cast<Index>(types.size()); }
  [[nodiscard]] std::span<const Index> nodes_of(Index cell) const {
    return {nodes.data() + starts[cell], starts[cell + 1] - starts[cell]};
  }
  [[nodiscard]] bool is_live(Index cell) const { return is_ghost.empty() || !is_ghost[cell]; }
  [[nodiscard]] Index piece_of_point(Index point) const;
  [[nodiscard]] Index piece_of_cell(Index cell) const;
  [[nodiscard]] Point centre_of(Index cell) const;

  /// Starts a piece with the points of an array that has a row for each. Throws on one that is not finite.
  void add_piece(const Array& coordinates);
  /// Appends the nodes that an array of integers lists, which count the last piece's points from `base`.
  void add_nodes(const Array& connectivity, std::int64_t base);
  /// The next so many nodes are a cell. Types that are only another spelling, such as a voxel, are converted.
  void add_cell(std::uint8_t type, std::uint64_t node_count);
  /// Throws unless the last piece has such a point.
  [[nodiscard]] Index point_of_piece(std::int64_t point) const;
};

/// Reads all of an array of integers, in C order.
[[nodiscard]] std::vector<std::int64_t> integers_of(const Array& array);

/// Such as "(0.5, 1, 0)".
[[nodiscard]] std::string position_text(const Point& point);

}  // namespace assay::mesh
