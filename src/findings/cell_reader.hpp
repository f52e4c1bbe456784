#pragma once

#include <vector>

#include "core/array.hpp"
#include "findings/lanes.hpp"

// Reads scattered cells of an array as doubles, for a small part of the cost of reading all of it.
namespace assay::findings {

/// The values at these flat indices. Fill values are NaN, and so are cells in more chunks than it is worth
/// decoding. Arrays that are stored alike leave out the same cells.
[[nodiscard]] std::vector<Number> read_cells(const Array& array, const std::vector<std::uint64_t>& indices);

/// All the values, in C order. For small arrays.
[[nodiscard]] std::vector<Number> read_all_cells(const Array& array);

/// Flat indices that stand for the whole of an array: all of a small one, and else short runs from all over.
[[nodiscard]] std::vector<std::uint64_t> representative_cells(const Shape& shape);

}  // namespace assay::findings
