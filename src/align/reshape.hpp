#pragma once

#include "core/array.hpp"
#include "rules/reading.hpp"

// The `transpose`, `flip` and `crop` rules, as views that copy nothing until they are read.

namespace assay {

/// An array after a reading's `transpose`, `flip` and `crop`. Its elements are still located as they are
/// stored. Throws if they do not suit its shape, or leave nothing. A scalar stays as it is.
[[nodiscard]] ArrayPtr reshaped(ArrayPtr array, const Reading& reading);

/// Its axes then, with their coordinates.
[[nodiscard]] std::vector<Axis> reshaped(const std::vector<Axis>& stored, const Reading& reading);

/// The stored axis that each axis is after a reading's `transpose`.
[[nodiscard]] std::vector<std::size_t> axes_after(const Reading& reading, std::size_t rank);

}  // namespace assay
