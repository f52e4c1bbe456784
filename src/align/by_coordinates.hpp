#pragma once

// --align and --overlap: matching axes by their names, and cells by their coordinates.

#include "align/array_pair.hpp"

namespace assay {

/// Puts the candidate's cells in the reference's order, and its times and longitudes in the reference's
/// terms.
void align_by_coordinates(ArrayPair& pair, const std::array<Source*, 2>& sides, const std::string& name,
                          Alignment alignment, AxisMatcher& matcher);

/// Empty unless one of the flags would change which cells are compared, and leave none unmatched.
[[nodiscard]] std::string alignment_hint(const ArrayPair& pair, const std::array<Source*, 2>& sides,
                                         AxisMatcher& matcher);

}  // namespace assay
