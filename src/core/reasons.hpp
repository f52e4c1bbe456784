#pragma once

// Asking why an entry of a report failed. The engine and the renderers both do.

#include <algorithm>
#include <assay/report.hpp>

namespace assay {

[[nodiscard]] inline bool has_reason(const ArrayReport& entry, Reason reason) {
  return std::find(entry.reasons.begin(), entry.reasons.end(), reason) != entry.reasons.end();
}

}  // namespace assay
