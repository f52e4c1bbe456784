#pragma once

#include <string>
#include <vector>

#include "calibrate/calibrate.hpp"
#include "calibrate/schedule.hpp"

// The rules file that calibration prints, in two parts.
namespace assay::calibrate {

/// Its origin, the given rules, and the flags that a later comparison needs too.
[[nodiscard]] std::string opening_text(const Request& request, bool are_resynced);

/// "no longer really tested from step ...", for a schedule that has such a step.
[[nodiscard]] std::string untested_text(const Schedule& schedule);

/// The calibrated limits, and the names of the fields that need none.
[[nodiscard]] std::string limits_text(const std::vector<Schedule>& schedules, const std::vector<Series>& all);

}  // namespace assay::calibrate
