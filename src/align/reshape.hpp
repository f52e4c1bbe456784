#pragma once

#include "core/array.hpp"
#include "rules/reading.hpp"

// The `transpose` and `crop` rules, as views that copy nothing until they are read.

namespace assay {

/// An array after a reading's `transpose` and `crop`. Its elements are still located as they are stored.
/// Throws if they do not suit its shape, or leave nothing. A scalar stays as it is.
[[nodiscard]] ArrayPtr reshaped(ArrayPtr array, const Reading& reading);

/// The stored axis that each axis is after a reading's `transpose`.
[[nodiscard]] std::vector<std::size_t> axes_after(const Reading& reading, std::size_t rank);

}  // namespace assay
