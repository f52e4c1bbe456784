#pragma once

// Reads the values of a field in any order, with one step of it in memory at a time.

#include "mesh/field_array.hpp"

namespace assay::mesh {

/// Row i has the value `rows[i]` of the field's parts, laid end to end. A row of `kNone` is a hole, which
/// reports call `hole_name`.
[[nodiscard]] ArrayPtr gathered_field(const Field& field, Rows rows, const std::string& hole_name);

}  // namespace assay::mesh
