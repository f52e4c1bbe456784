#pragma once

#include "core/number.hpp"

// Converts numbers of any format to doubles.
namespace assay::simd {

/// Converts every `step`th number to the nearest double, for a step of 1 or 2.
void widen(const NumberFormat& format, const std::byte* numbers, std::size_t step, std::size_t count,
           double* out);

}  // namespace assay::simd
