#pragma once

#include "core/array.hpp"

namespace assay::explain {

/// Element i of the result is element i - shift of the array, around the ends. No shift may exceed its axis.
[[nodiscard]] ArrayPtr rolled(const ArrayPtr& array, const std::vector<std::int64_t>& shift);

}  // namespace assay::explain
