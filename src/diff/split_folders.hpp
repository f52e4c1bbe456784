#pragma once

// Noticing that two folders may hold one data set, split in two ways.

#include "core/source.hpp"
#include "diff/pairing.hpp"

namespace assay {

/// Whether each has files of arrays that the other lacks, in different numbers, and the arrays in the first
/// few of those have the same names on both sides.
[[nodiscard]] bool are_split_differently(const Pair<Source*>& folders,
                                         const std::vector<PairedName>& entries);

}  // namespace assay
