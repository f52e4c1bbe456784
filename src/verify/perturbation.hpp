#pragma once

// --perturb moves the values that are written by up to one ULP. How much a kernel's outputs then change is
// the noise that any other correct build may show, which is what `assay calibrate` needs to know.

#include <string_view>

#include "engine/piece.hpp"

namespace assay::capture {

/// `values` has the extent of `piece`, which lies in an array of `shape` at `path`. Each finite
/// floating-point value but 0 moves one step down, stays, or moves one step up, by the seed, the path and its
/// global index alone. So a ghost moves as its owner does, and every decomposition gets the same state.
[[nodiscard]] ArrayPtr perturbed(const ArrayPtr& values, std::uint64_t seed, std::string_view path,
                                 const Piece& piece, const Shape& shape);

}  // namespace assay::capture
