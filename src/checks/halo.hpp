#pragma once

// Works out which ghost cells of a block a layout's `halo` asks for, and what each one stands for.

#include <assay/layout.hpp>
#include <functional>

#include "core/placement.hpp"
#include "engine/piece.hpp"

namespace assay::capture {

/// Ghosts that are one cell thick along each axis on which they lie outside their block.
struct GhostBox {
  GhostLayer layer;
  /// From the block's first cell that is no ghost.
  Strides local_start;
  /// The cells of the array that they mirror. For ghosts outside the array, those that they are nearest to.
  Box cells;
  /// The rest is for ghosts outside the array. This names the array that records them, such as "low0_high1".
  /// Along an axis that it names, index 0 is the layer nearest to the cells.
  std::string face = {};
  Box box_in_face = {};
  /// Whether another block owns the nearest cells, or this block holds these ghosts a second time.
  bool is_copy = false;
  /// The shape of the face, if every block has as many layers as this one.
  Shape face_shape = {};
};

class Halo {
 public:
  /// Throws unless the layout's members for it make sense.
  Halo(const Layout& layout, const Placement& placement);

  [[nodiscard]] bool empty() const;
  /// The layers below and above the block, for each axis.
  [[nodiscard]] const Shape& low() const { return low_; }
  [[nodiscard]] const Shape& high() const { return high_; }
  void for_each_box(const std::function<void(const GhostBox&)>& visit) const;

 private:
  /// `distances` are negative below the block, and 0 beside it.
  void visit_from(std::size_t axis, Strides& distances,
                  const std::function<void(const GhostBox&)>& visit) const;
  void visit_box(const Strides& distances, const std::function<void(const GhostBox&)>& visit) const;

  const Placement& placement_;
  Shape low_;
  Shape high_;
  std::vector<bool> is_periodic_;
  bool has_corners_;
};

}  // namespace assay::capture
