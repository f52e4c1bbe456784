#include "formats/mesh_source.hpp"

#include "mesh/field_array.hpp"

namespace assay {

std::unique_ptr<Array> MeshFieldSource::array() {
  return std::make_unique<ForwardingArray>(mesh::stored_values(*mesh, field));
}

std::unique_ptr<Source> mesh_source(const std::shared_ptr<const mesh::Mesh>& mesh, double tolerance,
                                    TreeNode root) {
  for (const auto& entry : mesh->fields)
    root.add(entry.first, {.open = [=, &field = entry.second] {
               return std::make_unique<MeshFieldSource>(mesh, field, tolerance);
             }});
  return source_of(std::move(root), mesh->file);
}

}  // namespace assay
