#include "mesh/regions.hpp"

#include <algorithm>

#include "mesh/cell_types.hpp"

namespace assay::mesh {
namespace {

/// Calls `visit(points)` for each.
template <class Visit>
void for_each_face(const Geometry& mesh, Index cell, Visit visit) {
  const std::span<const Index> nodes = mesh.nodes_of(cell);
  std::array<Index, 8> face{};
  for (const unsigned corners : faces_of(mesh.types[cell])) {
    std::size_t count = 0;
    for (std::size_t i = 0; i < nodes.size() && corners >> i != 0; ++i) {
      if ((corners >> i & 1) != 0) face.at(count++) = nodes[i];
    }
    visit(std::span<const Index>(face).first(count));
  }
  for (std::size_t i = 0; mesh.types[cell] == kPolygon && i < nodes.size(); ++i) {
    face = {nodes[i], nodes[(i + 1) % nodes.size()]};
    visit(std::span<const Index>(face).first(2));
  }
  if (mesh.types[cell] != kPolyhedron || !mesh.faces.contains(cell)) return;
  for (std::span<const Index> rest = mesh.faces.at(cell); !rest.empty(); rest = rest.subspan(1 + rest[0]))
    visit(rest.subspan(1, rest[0]));
}

}  // namespace

Regions find_regions(const Match& match) {
  const Geometry& mesh = *match.meshes[0];
  const std::vector<Index>& sites = match.sites[0];
  std::vector<std::uint8_t> at_site(sites.size() + match.sites[1].size());
  for (std::size_t side = 0; side < 2; ++side) {
    std::vector<Index> pieces(at_site.size(), kNone);
    for (const Index point : match.points.at(side)) {
      const Index site = match.sites.at(side)[point];
      const Index piece = match.meshes.at(side)->piece_of_point(point);
      if (pieces[site] != kNone && pieces[site] != piece) at_site[site] |= Regions::kSeam;
      pieces[site] = piece;
    }
  }

  int dimension = 0;
  for (const std::uint8_t type : mesh.types) dimension = std::max(dimension, dimension_of(type));
  const auto key_of = [&](std::span<const Index> face) {
    std::uint64_t sum = 0;
    for (const Index point : face) sum += mixed(mixed(sites[point] + std::uint64_t{1}));
    return sum;
  };
  std::vector<std::pair<std::uint64_t, Index>> faces;
  for (Index cell = 0; cell < mesh.cell_count(); ++cell) {
    if (mesh.is_live(cell) && dimension_of(mesh.types[cell]) == dimension)
      for_each_face(mesh, cell, [&](std::span<const Index> face) { faces.emplace_back(key_of(face), cell); });
  }
  std::ranges::sort(faces);

  Regions regions{{}, std::vector<std::uint8_t>(mesh.cell_count())};
  for (std::size_t i = 0; i < faces.size(); ++i) {
    const std::uint64_t key = faces[i].first;
    if ((i > 0 && faces[i - 1].first == key) || (i + 1 < faces.size() && faces[i + 1].first == key)) continue;
    regions.cells[faces[i].second] |= Regions::kBoundary;
    for_each_face(mesh, faces[i].second, [&](std::span<const Index> face) {
      for (const Index point : key_of(face) == key ? face : face.first(0))
        at_site[sites[point]] |= Regions::kBoundary;
    });
  }
  for (const Index site : sites) regions.points.push_back(at_site[site]);
  for (Index cell = 0; cell < mesh.cell_count(); ++cell) {
    for (const Index point : mesh.nodes_of(cell))
      regions.cells[cell] |= static_cast<std::uint8_t>(regions.points[point] & Regions::kSeam);
  }
  return regions;
}

}  // namespace assay::mesh
