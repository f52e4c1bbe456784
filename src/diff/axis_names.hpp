#pragma once

#include <assay/report.hpp>

#include "align/array_pair.hpp"

// Comparing the names of two arrays' dimensions, in formats that have them.

namespace assay {

/// Fails the entry, and returns false, if the arrays have one shape but list the same dimensions in another
/// order: equal indices then mean different cells. Any other difference in the names is added to `warnings`.
[[nodiscard]] bool compare_axis_names(const ArrayPair& pair, ArrayReport& entry,
                                      std::vector<std::string>& warnings);

}  // namespace assay
