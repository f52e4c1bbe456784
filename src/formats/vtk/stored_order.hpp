#pragma once

// A piece's arrays as they are stored, under names that do not depend on the file's format.

#include "formats/tree.hpp"
#include "formats/vtk/piece.hpp"

namespace assay::vtk {

/// Adds /points, /cells, /point_data and so on. A grid's fields have its shape.
void add_in_stored_order(const Piece& piece, TreeNode& root);

void add_field_data(const DataArrays& arrays, const std::string& file, TreeNode& root);

}  // namespace assay::vtk
