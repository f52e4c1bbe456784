#pragma once

#include <assay/report.hpp>
#include <optional>
#include <string>

// The words for a check in a running program: its step, its failing element and its source line.
namespace assay {

/// Such as "step 10", or "the start" before the first step.
[[nodiscard]] std::string step_text(std::optional<std::int64_t> step);

/// The element that failed: the array's own, or else that of its mask, a copy or a ghost. Null if there is
/// none.
[[nodiscard]] const Worst* failing_element(const ArrayReport& entry);

/// Such as "step 10, rho at [3,4] on rank 1, checked at heat.cpp:88".
[[nodiscard]] std::string divergence_text(const ArrayReport& entry);

}  // namespace assay
