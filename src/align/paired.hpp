#pragma once

#include <array>

#include "core/source.hpp"

// The `pair` rule, which reads two real arrays as one complex array.

namespace assay {

/// Two real arrays that are read as one complex array: the real part, then the imaginary one.
struct Halves {
  std::array<std::string, 2> names;
  std::array<std::shared_ptr<Source>, 2> sources;
};

/// The complex array. Its `info` and `array` throw unless the halves are floats of one type and shape.
/// Attributes stay with the halves.
[[nodiscard]] std::shared_ptr<Source> paired(Halves halves);
/// The same for two arrays that are open already. Errors call them by these names.
[[nodiscard]] ArrayPtr paired_array(const std::array<ArrayPtr, 2>& parts,
                                    const std::array<std::string, 2>& names);

}  // namespace assay
