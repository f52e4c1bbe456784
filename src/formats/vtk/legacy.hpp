#pragma once

// VTK's legacy format, up to version 5.1, in ASCII or binary.

#include "formats/vtk/piece.hpp"

namespace assay::vtk {

[[nodiscard]] bool is_legacy(const File& file);

[[nodiscard]] Piece read_legacy(const std::shared_ptr<const File>& file);

}  // namespace assay::vtk
