#pragma once

#include "core/array.hpp"

// A view of an array that is shifted around its ends, like `numpy.roll`.
namespace assay::findings {

/// Element i of the result is element i - shift of the array, around the ends. No shift may exceed its axis.
[[nodiscard]] ArrayPtr rolled(const ArrayPtr& array, const std::vector<std::int64_t>& shift);

}  // namespace assay::findings
