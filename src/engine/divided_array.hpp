#pragma once

// A candidate as `up_to` has it judged: divided by the factor that it was found to carry.

#include <complex>

#include "core/array.hpp"

namespace assay {

/// Floating-point or complex values that doubles hold, divided by a factor that is finite and not 0. They are
/// f32 if that holds the stored ones, and else f64, but keep the stored type's ULPs. Gaps stay gaps, and a
/// complex value with a part that is not finite is not turned. Reading throws if a finite value overflows.
[[nodiscard]] ArrayPtr divided(const ArrayPtr& array, std::complex<double> factor);

}  // namespace assay
