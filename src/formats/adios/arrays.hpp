#pragma once

#include "formats/adios/connection.hpp"
#include "formats/tree.hpp"

// ADIOS2's variables and attributes as arrays, whose values come from the reader process.

namespace assay::adios {

/// One value that is not a list, or several that are all alike, make a scalar.
[[nodiscard]] ArrayPtr array_of(const Values& values);

/// A global array marks its holes, if it has any. A local array is a group of "block_0", "block_1" and so on.
[[nodiscard]] TreeNode node_of(const std::shared_ptr<Connection>& connection, Variable variable);

}  // namespace assay::adios
