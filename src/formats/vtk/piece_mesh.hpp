#pragma once

// The pieces of a VTK data set as one mesh.

#include "formats/vtk/piece.hpp"
#include "mesh/mesh.hpp"

namespace assay::vtk {

/// `file` is what messages call the whole, and `field_data` is that of a file which lists the pieces.
[[nodiscard]] std::shared_ptr<const mesh::Mesh> mesh_of(const std::vector<Piece>& pieces,
                                                        const DataArrays& field_data,
                                                        const std::string& file);

/// Throws if the piece lacks it.
[[nodiscard]] const DataArray& required(const Piece& piece, const DataArrays& arrays,
                                        const std::string& name);

/// The position of a point of an image, by its indices from the corner of the piece.
[[nodiscard]] mesh::Point image_point(const Piece& piece, const std::array<std::uint64_t, 3>& index);

}  // namespace assay::vtk
