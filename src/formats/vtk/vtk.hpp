#pragma once

// VTK's XML and legacy files as a `Source`, with their parallel forms and series.

#include "core/file.hpp"
#include "core/source.hpp"
#include "mesh/mesh.hpp"

namespace assay::vtk {

[[nodiscard]] bool recognises(const File& file);
[[nodiscard]] bool is_series(const File& file);

/// The arrays in stored order. Several pieces are /piece_0 and so on, and a series has /step_0 and so on.
/// Nothing is parsed until its children are asked for.
[[nodiscard]] std::unique_ptr<Source> open(const std::shared_ptr<const File>& file);

/// Null unless the source is such a file or one step of a series.
[[nodiscard]] std::shared_ptr<const mesh::Mesh> mesh_in(Source& source);

/// The files that a series or a parallel file lists itself. Empty for any other file.
[[nodiscard]] std::vector<std::string> files_listed_in(const File& file);

}  // namespace assay::vtk
