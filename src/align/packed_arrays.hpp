#pragma once

#include <array>

#include "core/source.hpp"

// Opening two arrays so that unpacking them hides no difference.

namespace assay {

/// The values of both sides. Unpacking with a scale of 0, or with a huge offset, makes different stored
/// integers equal. Where the sides have such a term in common, it is left out of both: that keeps equal
/// values equal, and lets the stored ones show.
[[nodiscard]] std::array<ArrayPtr, 2> open_arrays(const std::array<Source*, 2>& sides);

}  // namespace assay
