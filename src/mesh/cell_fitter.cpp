#include "mesh/cell_fitter.hpp"

#include <algorithm>
#include <numeric>

namespace assay::mesh {

CellFitter::CellFitter(const Geometries& meshes, const Sites& sites) : meshes_(meshes), sites_(sites) {
  std::map<std::string, std::uint64_t> numbers;
  for (std::size_t side = 0; side < 2; ++side) {
    for (const std::string& name : meshes.at(side)->block_names)
      block_keys_.at(side).push_back(numbers.try_emplace(name, numbers.size() + 1).first->second);
  }
}

std::uint64_t CellFitter::key(std::size_t side, Index cell) const {
  const Geometry& mesh = *meshes_.at(side);
  const std::vector<Index>& sites = sites_.at(side);
  std::uint64_t sum = block_key(side, cell) << 8 | mesh.types[cell];
  for (const Index node : mesh.nodes_of(cell)) sum += mixed(mixed(sites[node] + std::uint64_t{1}));
  return mixed(sum);
}

/// Faces may be listed in any order, from any node, and either way round, since VTK does not orient them.
std::uint64_t CellFitter::faces_key(std::size_t side, Index cell) const {
  const auto found = meshes_.at(side)->faces.find(cell);
  std::uint64_t sum = 0;
  for (std::span<const Index> rest = found != meshes_.at(side)->faces.end() ? found->second
                                                                            : std::span<const Index>();
       !rest.empty();) {
    const std::span<const Index> face = rest.subspan(1, rest[0]);
    std::uint64_t edges = 0;
    for (std::size_t i = 0; i < face.size(); ++i) {
      const auto [low, high] =
          std::minmax(sites_.at(side)[face[i]], sites_.at(side)[face[(i + 1) % face.size()]]);
      edges += mixed(mixed(std::uint64_t{low} << 32 | high));
    }
    sum += mixed(edges);
    rest = rest.subspan(1 + face.size());
  }
  return sum;
}

const Rotation* CellFitter::fit(Index reference, Index candidate, std::span<const Index> partners) {
  const std::uint8_t type = meshes_[0]->types[reference];
  const std::span<const Index> own = meshes_[0]->nodes_of(reference);
  const std::span<const Index> other = meshes_[1]->nodes_of(candidate);
  if (type != meshes_[1]->types[candidate] || own.size() != other.size() ||
      block_key(0, reference) != block_key(1, candidate))
    return nullptr;
  if (type == kPolyhedron || type == kPolyVertex)
    return faces_key(0, reference) == faces_key(1, candidate) ? fit_by_sites(reference, candidate) : nullptr;
  const auto agrees = [&](const auto& place_of) {
    for (std::size_t i = 0; i < own.size(); ++i) {
      const Index point = other[place_of(i)];
      if ((partners.empty() || partners[own[i]] != point) && sites_[0][own[i]] != sites_[1][point])
        return false;
    }
    return true;
  };
  if (type == kPolygon || type == kPolyLine) {
    const std::size_t count = own.size();
    for (std::size_t turn = 0; turn < (type == kPolygon ? std::max<std::size_t>(count, 1) : 2); ++turn) {
      const auto place_of = [&](std::size_t i) {
        return static_cast<Index>(type == kPolygon ? (i + turn) % count : turn == 0 ? i : count - 1 - i);
      };
      if (!agrees(place_of)) continue;
      for (found_.clear(); found_.size() < count;) found_.push_back(place_of(found_.size()));
      return &found_;
    }
    return nullptr;
  }
  if (const Kind kind{type, own.size()}; latest_ == nullptr || latest_->first != kind) {
    const auto [known, is_new] = rotations_.try_emplace(kind);
    if (is_new) known->second = rotations_of(type, own.size());
    latest_ = &*known;
  }
  for (const Rotation& rotation : latest_->second) {
    if (agrees([&](std::size_t i) { return rotation[i]; })) return &rotation;
  }
  return nullptr;
}

const Rotation* CellFitter::fit_by_sites(Index reference, Index candidate) {
  const std::array nodes{meshes_[0]->nodes_of(reference), meshes_[1]->nodes_of(candidate)};
  std::array<Rotation, 2> sorted;
  for (std::size_t side = 0; side < 2; ++side) {
    sorted.at(side).resize(nodes[0].size());
    std::iota(sorted.at(side).begin(), sorted.at(side).end(), 0);
    std::ranges::stable_sort(sorted.at(side), {},
                             [&](Index i) { return sites_.at(side)[nodes.at(side)[i]]; });
  }
  found_.resize(nodes[0].size());
  for (std::size_t i = 0; i < found_.size(); ++i) {
    if (sites_[0][nodes[0][sorted[0][i]]] != sites_[1][nodes[1][sorted[1][i]]]) return nullptr;
    found_[sorted[0][i]] = sorted[1][i];
  }
  return &found_;
}

}  // namespace assay::mesh
