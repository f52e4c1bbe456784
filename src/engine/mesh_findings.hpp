#pragma once

// Where on its mesh a field fails. Patterns among indices mean nothing there, so positions take their place.

#include "blocks/plan.hpp"
#include "core/pictures.hpp"
#include "engine/value_comparison.hpp"
#include "mesh/field_array.hpp"

namespace assay {

/// Null unless the array is a field whose rows are the points or cells of a mesh in no spatial order.
[[nodiscard]] const mesh::Places* unstructured_places(const Array& reference);

/// Replaces the findings that rest on indices. `values` has compared the whole arrays.
void explain_on_mesh(const Pair<const Array*>& arrays, const ValueComparison& values, ArrayReport& entry);

[[nodiscard]] std::vector<PlottedPosition> plotted_positions(const Pair<const Array*>& arrays,
                                                             const ValueComparison& values);

}  // namespace assay
