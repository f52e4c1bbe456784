#include "mesh/cell_types.hpp"

#include <algorithm>
#include <numeric>

namespace assay::mesh {
namespace {

/// Where a node lies, as a weight for each corner.
using Weights = std::vector<Index>;

struct Family {
  int dimension;
  /// Rotations of the corners that give all the others.
  std::vector<Rotation> turns;
  std::vector<unsigned> faces;

  [[nodiscard]] std::size_t corners() const { return turns[0].size(); }
};

/// Each word lists corners, one digit each.
std::vector<unsigned> corner_sets(std::string_view words) {
  std::vector<unsigned> sets(words.empty() ? 0 : 1);
  for (const char digit : words)
    digit == ' ' ? sets.push_back(0) : static_cast<void>(sets.back() |= 1U << (digit - '0'));
  return sets;
}

const Family* family_of(std::uint8_t type) {
  static const Family line{1, {{1, 0}}, corner_sets("0 1")};
  static const Family triangle{2, {{1, 2, 0}}, corner_sets("01 12 20")};
  static const Family quad{2, {{1, 2, 3, 0}}, corner_sets("01 12 23 30")};
  static const Family tetrahedron{3, {{1, 2, 0, 3}, {0, 2, 3, 1}}, corner_sets("013 123 032 021")};
  static const Family hexahedron{
      3, {{1, 2, 3, 0, 5, 6, 7, 4}, {3, 2, 6, 7, 0, 1, 5, 4}}, corner_sets("0154 1265 2376 0473 0321 4567")};
  static const Family wedge{
      3, {{1, 2, 0, 4, 5, 3}, {3, 5, 4, 0, 2, 1}}, corner_sets("0143 1254 0352 021 345")};
  static const Family pyramid{3, {{1, 2, 3, 0, 4}}, corner_sets("014 124 234 304 0321")};
  static const Family pentagonal{3,
                                 {{1, 2, 3, 4, 0, 6, 7, 8, 9, 5}, {5, 9, 8, 7, 6, 0, 4, 3, 2, 1}},
                                 corner_sets("0165 1276 2387 3498 4059 01234 56789")};
  // The corners 10 and 11 are the characters that follow 9.
  static const Family hexagonal{
      3,
      {{1, 2, 3, 4, 5, 0, 7, 8, 9, 10, 11, 6}, {6, 11, 10, 9, 8, 7, 0, 5, 4, 3, 2, 1}},
      corner_sets("0176 1287 2398 34:9 45;: 506; 012345 6789:;")};
  switch (type) {
    case kLine:
    case kLine3:
    case 35:
    case 68:
    case 75: return &line;
    case kTriangle:
    case kTriangle6:
    case kTriangle7:
    case 69:
    case 76: return &triangle;
    case kQuad:
    case kQuad8:
    case kQuad9:
    case 70:
    case 77: return &quad;
    case kTetrahedron:
    case kTetrahedron10:
    case 71:
    case 78: return &tetrahedron;
    case kHexahedron:
    case 25:
    case 29:
    case 72:
    case 79:
    case kExodusHexahedron20:
    case kExodusHexahedron27: return &hexahedron;
    case kWedge:
    case 26:
    case 32:
    case 73:
    case 80:
    case kExodusWedge15: return &wedge;
    case kPyramid:
    case kPyramid13: return &pyramid;
    case 15: return &pentagonal;
    case 16: return &hexagonal;
    default: return nullptr;
  }
}

/// For each node after the corners of a quadratic cell, the corners that it lies in the middle of.
std::string_view middles_of(std::uint8_t type) {
  switch (type) {
    case kTriangle6: return "01 12 20";
    case kTriangle7: return "01 12 20 012";
    case kQuad8: return "01 12 23 30";
    case kQuad9: return "01 12 23 30 0123";
    case kTetrahedron10:
    case 71:
    case 78: return "01 12 20 03 13 23";
    case 25: return "01 12 23 30 45 56 67 74 04 15 26 37";
    case 29: return "01 12 23 30 45 56 67 74 04 15 26 37 0374 1265 0154 2376 0123 4567 01234567";
    case kExodusHexahedron20: return "01 12 23 30 04 15 26 37 45 56 67 74";
    case kExodusHexahedron27:
      return "01 12 23 30 04 15 26 37 45 56 67 74 01234567 0123 4567 0374 1265 0154 2376";
    case 26: return "01 12 20 34 45 53 03 14 25";
    case 32:
    case 73:
    case 80: return "01 12 20 34 45 53 03 14 25 0143 1254 2035";
    case kExodusWedge15: return "01 12 20 03 14 25 34 45 53";
    case kPyramid13: return "01 12 23 30 04 14 24 34";
    default: return "";
  }
}

/// The corners come first, then the edges, and then the inside as a smaller triangle.
void add_triangle_nodes(int order, Index inset, std::vector<Weights>& nodes) {
  if (order == 0) nodes.emplace_back(3, inset);
  if (order <= 0) return;
  const auto add = [&](std::size_t from, int step) {
    Weights& node = nodes.emplace_back(3, inset);
    node[from] += static_cast<Index>(order - step);
    node[(from + 1) % 3] += static_cast<Index>(step);
  };
  for (std::size_t corner = 0; corner < 3; ++corner) add(corner, 0);
  for (std::size_t edge = 0; edge < 3; ++edge) {
    for (int step = 1; step < order; ++step) add(edge, step);
  }
  add_triangle_nodes(order - 3, inset + 1, nodes);
}

std::vector<Weights> quad_nodes(Index order) {
  std::vector<Weights> nodes;
  const auto add = [&](Index i, Index j) {
    nodes.push_back({(order - i) * (order - j), i * (order - j), i * j, (order - i) * j});
  };
  for (const auto& [i, j] : {std::pair(0U, 0U), {order, 0U}, {order, order}, {0U, order}}) add(i, j);
  for (Index edge = 0; edge < 4; ++edge) {
    const Index fixed = edge == 1 || edge == 2 ? order : 0;
    for (Index step = 1; step < order; ++step) edge % 2 == 0 ? add(step, fixed) : add(fixed, step);
  }
  for (Index j = 1; j < order; ++j) {
    for (Index i = 1; i < order; ++i) add(i, j);
  }
  return nodes;
}

/// The result has another length if the places of the nodes are not known.
std::vector<Weights> nodes_of_type(std::uint8_t type, const Family& family, std::size_t count) {
  std::vector<Weights> nodes;
  Index order = 1;
  if (type == 69 || type == 76) {
    while ((order + 1) * (order + 2) / 2 < count) ++order;
    add_triangle_nodes(static_cast<int>(order), 0, nodes);
    return nodes;
  }
  if (type == 70 || type == 77) {
    while (std::size_t{order + 1} * (order + 1) < count) ++order;
    return quad_nodes(order);
  }
  std::vector<unsigned> sets;
  while (sets.size() < family.corners()) sets.push_back(1U << sets.size());
  for (const unsigned middle : corner_sets(count > family.corners() + 1 ? middles_of(type) : ""))
    sets.push_back(middle);
  if (family.dimension > 1 && count == family.corners() + 1) sets.push_back(~0U);
  for (const unsigned set : sets) {
    Weights& node = nodes.emplace_back();
    while (node.size() < family.corners()) node.push_back(set >> node.size() & 1);
  }
  for (Index step = 1; family.dimension == 1 && nodes.size() < count; ++step)
    nodes.push_back({static_cast<Index>(count) - 1 - step, step});
  return nodes;
}

Rotation unrotated(std::size_t count) {
  Rotation rotation(count);
  std::iota(rotation.begin(), rotation.end(), 0);
  return rotation;
}

std::vector<Rotation> corner_rotations(const Family& family) {
  std::vector<Rotation> all{unrotated(family.corners())};
  for (std::size_t known = 0; known < all.size(); ++known) {
    for (const Rotation& turn : family.turns) {
      Rotation next = all[known];
      for (Index& place : next) place = turn[place];
      if (std::ranges::count(all, next) == 0) all.push_back(std::move(next));
    }
  }
  return all;
}

}  // namespace

std::uint8_t usual_type(std::uint8_t type, std::span<Index> nodes) {
  const std::size_t count = nodes.size();
  if ((type == kPixel && count == 4) || (type == kVoxel && count == 8)) {
    for (std::size_t i = 2; i < count; i += 4) std::swap(nodes[i], nodes[i + 1]);
    return type == kPixel ? kQuad : kHexahedron;
  }
  if (type == kPolygon && (count == 3 || count == 4)) return count == 3 ? kTriangle : kQuad;
  if (type == kPolyLine && count == 2) return kLine;
  return type == kPolyVertex && count == 1 ? std::uint8_t{kVertex} : type;
}

std::vector<Rotation> rotations_of(std::uint8_t type, std::size_t node_count) {
  const Family* family = family_of(type);
  const std::vector<Weights> nodes =
      family != nullptr ? nodes_of_type(type, *family, node_count) : std::vector<Weights>();
  if (family == nullptr || nodes.size() != node_count) return {unrotated(node_count)};
  std::map<Weights, Index> places;
  for (const Weights& node : nodes) places.emplace(node, static_cast<Index>(places.size()));
  std::vector<Rotation> rotations;
  for (const Rotation& corners : corner_rotations(*family)) {
    Rotation& rotation = rotations.emplace_back();
    for (const Weights& node : nodes) {
      Weights moved(node.size());
      for (std::size_t corner = 0; corner < node.size(); ++corner) moved[corners[corner]] = node[corner];
      rotation.push_back(places.at(moved));
    }
  }
  return rotations;
}

int dimension_of(std::uint8_t type) {
  if (const Family* family = family_of(type)) return family->dimension;
  return type == kPolyhedron ? 3 : type == kPolygon || type == kStrip ? 2 : type == kPolyLine ? 1 : 0;
}

std::span<const unsigned> faces_of(std::uint8_t type) {
  const Family* family = family_of(type);
  return family != nullptr ? family->faces : std::span<const unsigned>();
}

}  // namespace assay::mesh
