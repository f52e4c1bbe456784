#pragma once

// The views that --mesh makes of a file, and of a folder whose files may be pieces of one mesh.

#include <functional>

#include "core/source.hpp"
#include "mesh/mesh.hpp"

namespace assay {

/// A VTK file, a step of a series or an Exodus file as a mesh. Null for anything else.
[[nodiscard]] std::shared_ptr<Source> as_mesh(const std::shared_ptr<Source>& stored, bool starts_a_file,
                                              double tolerance);

/// A folder in which the files of all ranks, "NAME.N.i", are the one mesh "NAME". It does not list the pieces
/// of a VTK file that `is_compared`, nor those that `parent` hides. `parent` may be null.
[[nodiscard]] std::shared_ptr<Source> with_pieces_joined(
    const std::shared_ptr<Source>& folder, const Source* parent, double tolerance,
    const std::function<bool(const std::string&)>& is_compared);

/// The one mesh whose rank files a folder has. Null if it has none, or several.
[[nodiscard]] std::shared_ptr<Source> sole_mesh_in(const std::shared_ptr<Source>& folder, double tolerance);

/// The mesh of a file, of the first step of a series, or of a folder's rank files. Null if there is none.
[[nodiscard]] std::shared_ptr<const mesh::Mesh> mesh_at(const std::string& path);

}  // namespace assay
