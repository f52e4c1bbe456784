#pragma once

#include <assay/report.hpp>
#include <string>

// Words for what a fingerprint tells.
namespace assay {

/// Such as "relative L2 error estimated at 1.0e-09 (7.7e-10 to 1.4e-09)", and how that fails its limit, if
/// it does. The entry must have an estimate.
[[nodiscard]] std::string estimate_text(const ArrayReport& entry);

/// For a pass: the estimate that came closest to its limit. Empty if there is none.
[[nodiscard]] std::string estimated_margin_text(const Report& report);

}  // namespace assay
