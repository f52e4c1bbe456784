#pragma once

#include <assay/report.hpp>
#include <string>

// The words for an error that is estimated from a fingerprint, and so is known only within an interval.
namespace assay {

/// Such as "relative L2 error estimated at 1.0e-09 (7.7e-10 to 1.4e-09)", and how that fails its limit, if
/// it does. The entry must have an estimate.
[[nodiscard]] std::string estimate_text(const ArrayReport& entry);

}  // namespace assay
