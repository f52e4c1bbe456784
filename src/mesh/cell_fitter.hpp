#pragma once

// Decides whether a cell of the candidate is a cell of the reference, and which of their nodes are the same.

#include "mesh/cell_types.hpp"
#include "mesh/sites.hpp"

namespace assay::mesh {

class CellFitter {
 public:
  /// Both must outlive it.
  CellFitter(const Geometries& meshes, const Sites& sites);

  /// Equal for two cells that are the same, however they are rotated.
  [[nodiscard]] std::uint64_t key(std::size_t side, Index cell) const;

  /// The place of each of the reference's nodes in the candidate's cell, valid until the next call. Null if
  /// the cells differ. `partners` may give a candidate's point for each of the reference's, to save looking
  /// it up.
  [[nodiscard]] const Rotation* fit(Index reference, Index candidate, std::span<const Index> partners = {});

 private:
  [[nodiscard]] std::uint64_t block_key(std::size_t side, Index cell) const {
    return block_keys_.at(side).empty() ? 0 : block_keys_.at(side)[meshes_.at(side)->blocks[cell]];
  }
  [[nodiscard]] std::uint64_t faces_key(std::size_t side, Index cell) const;
  [[nodiscard]] const Rotation* fit_by_sites(Index reference, Index candidate);

  Geometries meshes_;
  const Sites& sites_;
  std::array<std::vector<std::uint64_t>, 2> block_keys_;
  using Kind = std::pair<std::uint8_t, std::size_t>;
  std::map<Kind, std::vector<Rotation>> rotations_;
  const std::pair<const Kind, std::vector<Rotation>>* latest_ = nullptr;
  Rotation found_;
};

}  // namespace assay::mesh
