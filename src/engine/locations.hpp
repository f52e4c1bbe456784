#pragma once

#include <assay/report.hpp>

#include "blocks/plan.hpp"

namespace assay {

/// Turns the entry's worst indices into those of the reference as it is stored. If it failed, adds the
/// coordinates that either side has there.
void locate_worst(const Pair<const Array*>& arrays, ArrayReport& entry);

/// For arrays whose rows are matched by ids: fails the entry, and returns false, unless both have the same.
[[nodiscard]] bool check_row_ids(const Pair<const Array*>& arrays, ArrayReport& entry);

}  // namespace assay
