#pragma once

// Converts a dataset's stored values into the elements of a paged array.

#include <optional>
#include <span>

#include "core/array.hpp"

namespace assay::paged {

/// The array as a program's own elements: in its byte order, and unpacked. `type` is unset for elements that
/// are no numbers, of which only the size is known. Cells with no value become `missing`, or an error if that
/// is empty. Throws if a value would change.
[[nodiscard]] ArrayPtr as_elements(const ArrayPtr& array, std::optional<ElementType> type,
                                   std::size_t element_bytes, std::span<const std::byte> missing);

}  // namespace assay::paged
