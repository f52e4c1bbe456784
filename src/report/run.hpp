#pragma once

#include <assay/report.hpp>
#include <string>
#include <vector>

// The words for a report that comes from checks in a running program.
namespace assay {

/// The first entry that failed, if the report comes from checks. Else null.
[[nodiscard]] const ArrayReport* first_divergence(const Report& report);

/// The element that failed: the array's own, or else its mask's or a copy's. Null if there is none.
[[nodiscard]] const Worst* failing_element(const ArrayReport& entry);

/// Such as "step 10, rho, at [3,4] on rank 1 (heat.cpp:88)".
[[nodiscard]] std::string divergence_text(const ArrayReport& entry);

/// One field's entries, in the order of the steps.
using History = std::vector<const ArrayReport*>;

/// Of the fields that failed, each from its first failure on, and in that order.
[[nodiscard]] std::vector<History> failure_histories(const Report& report);

/// How a field's error went on, in one line.
[[nodiscard]] std::string growth_text(const History& history);

}  // namespace assay
