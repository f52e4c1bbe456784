#pragma once

// A mesh as a `Source` for --mesh, with an array for each field.

#include "formats/tree.hpp"
#include "mesh/mesh.hpp"

namespace assay {

/// By itself, its array has the values in stored order. `ArrayOpener` pairs two by their meshes.
class MeshFieldSource final : public Source {
 public:
  MeshFieldSource(std::shared_ptr<const mesh::Mesh> owner, const mesh::Field& values, double within)
      : mesh(std::move(owner)), field(values), tolerance(within) {}

  [[nodiscard]] Kind kind() const override { return Kind::Array; }
  [[nodiscard]] const std::string& file() const override { return mesh->file; }
  ArrayInfo info() override { return array()->info(); }
  std::unique_ptr<Array> array() override;

  const std::shared_ptr<const mesh::Mesh> mesh;
  const mesh::Field& field;
  const double tolerance;
};

/// Null unless it is one, or a view of one.
[[nodiscard]] inline const MeshFieldSource* mesh_field_of(Source& source) {
  return dynamic_cast<const MeshFieldSource*>(&source.underlying());
}

/// `root` has the attributes, and any children that do not depend on the numbering.
[[nodiscard]] std::unique_ptr<Source> mesh_source(const std::shared_ptr<const mesh::Mesh>& mesh,
                                                  double tolerance, TreeNode root = {});

}  // namespace assay
