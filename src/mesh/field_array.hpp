#pragma once

// A field of a mesh as an array, whose elements know their positions.

#include "core/derived_array.hpp"
#include "mesh/mesh.hpp"

namespace assay::mesh {

/// Null stands for 0, 1, 2 and so on.
using Rows = std::shared_ptr<const std::vector<Index>>;

/// Where the rows of a field's array lie on the reference.
struct Places {
  std::shared_ptr<const Matching> matching;
  /// Points or cells.
  On on;
  /// The point or cell of each row.
  Rows entities = nullptr;
  /// The rows take so many axes, after that of the steps if there is one.
  std::size_t row_axes = 1;
  bool has_steps = false;

  [[nodiscard]] Index entity(std::uint64_t row) const {
    return entities ? (*entities)[row] : static_cast<Index>(row);
  }
  [[nodiscard]] Point position(const Geometry& mesh, std::uint64_t row) const;
};

class FieldArray final : public ForwardingArray {
 public:
  FieldArray(const ArrayPtr& values, Places places) : ForwardingArray(values), places_(std::move(places)) {}

  [[nodiscard]] const Places& places() const { return places_; }
  /// With its position, its block and its piece.
  [[nodiscard]] Location locate(Shape index) const override;

 private:
  Places places_;
};

/// The values of all of a field's parts, in stored order.
[[nodiscard]] ArrayPtr stored_values(const Mesh& mesh, const Field& field);

/// Two fields with a row for each pair of points, cells or sides that either has a value for. Where only one
/// has, the other's is a hole. Unless they are copies, the meshes must match.
[[nodiscard]] std::array<ArrayPtr, 2> paired_values(const std::shared_ptr<const Matching>& matching,
                                                    const std::array<const Field*, 2>& fields);

}  // namespace assay::mesh
