#include "mesh/sites.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <functional>
#include <numeric>

namespace assay::mesh {
namespace {

/// Slots are fetched so many points before they are needed.
constexpr std::size_t kAhead = 16;
/// In a cell with more nodes, only neighbours in its list are measured.
constexpr std::size_t kFewNodes = 64;
constexpr std::size_t kLeafSites = 8;

std::uint64_t hash_of(const Point& point) {
  std::uint64_t hash = 0;
  for (const double part : point) hash = mixed(mixed(hash + std::bit_cast<std::uint64_t>(part)));
  return hash;
}

double squared_distance(const Point& first, const Point& second) {
  const Point step{first[0] - second[0], first[1] - second[1], first[2] - second[2]};
  return step[0] * step[0] + step[1] * step[1] + step[2] * step[2];
}

struct Site {
  Point position;
  double radius;
  Index number;
  /// For the middle site of a range of the tree: the axis that the range is split along.
  Index axis = 0;
};

/// The axis along which they spread furthest, and the diagonal of the box round them.
template <class Range, class Position>
std::pair<Index, double> spread_of(const Range& range, Position position) {
  Point low{HUGE_VAL, HUGE_VAL, HUGE_VAL};
  Point high{-HUGE_VAL, -HUGE_VAL, -HUGE_VAL};
  for (const auto& item : range) {
    for (std::size_t axis = 0; axis < low.size(); ++axis) {
      low[axis] = std::min(low[axis], std::invoke(position, item)[axis]);
      high[axis] = std::max(high[axis], std::invoke(position, item)[axis]);
    }
  }
  const Point sizes{high[0] - low[0], high[1] - low[1], high[2] - low[2]};
  return {static_cast<Index>(std::ranges::max_element(sizes) - sizes.begin()),
          std::sqrt(squared_distance(low, high))};
}

/// Makes a k-d tree in place.
void build_tree(std::span<Site> sites) {
  if (sites.size() <= kLeafSites) return;
  const std::size_t middle = sites.size() / 2;
  const Index axis = spread_of(sites, &Site::position).first;
  std::ranges::nth_element(sites, sites.begin() + static_cast<std::ptrdiff_t>(middle), {},
                           [axis](const Site& site) { return site.position[axis]; });
  sites[middle].axis = axis;
  build_tree(sites.first(middle));
  build_tree(sites.subspan(middle + 1));
}

template <class Visit>
void for_each_near(std::span<const Site> sites, const Site& own, Visit& visit) {
  const auto meet = [&](const Site& other) {
    const double radius = std::min(own.radius, other.radius);
    if (squared_distance(own.position, other.position) <= radius * radius) visit(other);
  };
  if (sites.size() <= kLeafSites) return static_cast<void>(std::ranges::for_each(sites, meet));
  const std::size_t middle = sites.size() / 2;
  const double beyond = own.position[sites[middle].axis] - sites[middle].position[sites[middle].axis];
  meet(sites[middle]);
  if (beyond <= own.radius) for_each_near(sites.first(middle), own, visit);
  if (beyond >= -own.radius) for_each_near(sites.subspan(middle + 1), own, visit);
}

/// For each point, the square of its distance to the nearest other node of any of its cells.
std::vector<double> shortest_edges(const Geometry& mesh) {
  std::vector<double> shortest(mesh.points.size(), HUGE_VAL);
  for (Index cell = 0; cell < mesh.cell_count(); ++cell) {
    const std::span<const Index> nodes = mesh.nodes_of(cell);
    for (std::size_t i = 1; i < nodes.size(); ++i) {
      for (std::size_t j = nodes.size() > kFewNodes ? i - 1 : 0; j < i; ++j) {
        const double length = squared_distance(mesh.points[nodes[i]], mesh.points[nodes[j]]);
        if (length == 0) continue;
        for (const Index node : {nodes[i], nodes[j]}) shortest[node] = std::min(shortest[node], length);
      }
    }
  }
  return shortest;
}

}  // namespace

Sites exact_sites(const Geometries& meshes) {
  const std::size_t first_count = meshes[0]->points.size();
  const auto point_at = [&](Index site) -> const Point& {
    return site < first_count ? meshes[0]->points[site] : meshes[1]->points[site - first_count];
  };
  // A slot has half of the hash above its site, so that few other points need to be looked at.
  const std::size_t size = (first_count + meshes[1]->points.size()) / 4 * 5 + 8;
  std::vector<std::uint64_t> slots(size, UINT64_MAX);
  const auto slot_of = [size](std::uint64_t hash) {
    return static_cast<std::size_t>((hash & UINT32_MAX) * size >> 32);
  };
  Sites sites;
  for (std::size_t side = 0; side < 2; ++side) {
    const std::vector<Point>& points = meshes.at(side)->points;
    sites.at(side).reserve(points.size());
    for (std::size_t i = 0; i < points.size(); ++i) {
      if (i + kAhead < points.size()) {
        __builtin_prefetch(&slots[slot_of(hash_of(points[i + kAhead]))]);
        const std::uint64_t likely = slots[slot_of(hash_of(points[i + kAhead / 2]))];
        if (side == 1 && likely != UINT64_MAX) __builtin_prefetch(&point_at(static_cast<Index>(likely)));
      }
      const std::uint64_t hash = hash_of(points[i]);
      std::size_t slot = slot_of(hash);
      while (slots[slot] != UINT64_MAX &&
             ((slots[slot] ^ hash) >> 32 != 0 || point_at(static_cast<Index>(slots[slot])) != points[i]))
        slot = slot + 1 == size ? 0 : slot + 1;
      if (slots[slot] == UINT64_MAX) slots[slot] = hash >> 32 << 32 | (i + side * first_count);
      sites.at(side).push_back(static_cast<Index>(slots[slot]));
    }
  }
  return sites;
}

void join_near_sites(const Geometries& meshes, double tolerance, Sites& sites) {
  std::vector<Site> tree;
  std::vector<Index> roots(sites[0].size() + sites[1].size(), kNone);
  double lone_edge = HUGE_VAL;
  for (std::size_t side = 0; side < 2; ++side) {
    const std::vector<Point>& points = meshes.at(side)->points;
    const std::vector<double> shortest = shortest_edges(*meshes.at(side));
    if (!points.empty())
      lone_edge = std::min(lone_edge, spread_of(points, std::identity()).second /
                                          std::sqrt(static_cast<double>(points.size())));
    for (std::size_t i = 0; i < points.size(); ++i) {
      Index& place = roots[sites.at(side)[i]];
      if (place == kNone) {
        place = static_cast<Index>(tree.size());
        tree.push_back({points[i], HUGE_VAL, sites.at(side)[i]});
      }
      tree[place].radius = std::min(tree[place].radius, shortest[i]);
    }
  }
  for (Site& site : tree)
    site.radius = tolerance * (std::isinf(site.radius) ? lone_edge : std::sqrt(site.radius));
  build_tree(tree);

  std::iota(roots.begin(), roots.end(), 0);
  const auto root_of = [&](Index site) {
    while (roots[site] != site) site = roots[site] = roots[roots[site]];
    return site;
  };
  for (const Site& site : tree) {
    auto join = [&](const Site& other) {
      if (other.number < site.number) roots[root_of(site.number)] = root_of(other.number);
    };
    for_each_near(tree, site, join);
  }
  for (std::vector<Index>& side : sites) {
    for (Index& site : side) site = root_of(site);
  }
}

}  // namespace assay::mesh
