#pragma once

// Exodus II, which is a convention over netCDF, as a mesh.

#include "formats/tree.hpp"
#include "mesh/mesh.hpp"

namespace assay::exodus {

struct Contents {
  std::shared_ptr<const mesh::Mesh> mesh;
  /// The attributes, and the type of each block.
  TreeNode root;
};

/// `root` is that of any file.
[[nodiscard]] bool recognises(Source& root);

/// The files of all ranks as one mesh, which messages call `name`. A variable that is not known is compared
/// as it is stored, under /other.
[[nodiscard]] Contents read(const std::vector<std::shared_ptr<Source>>& files, const std::string& name);

}  // namespace assay::exodus
