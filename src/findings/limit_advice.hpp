#pragma once

#include <string>

#include "findings/context.hpp"

// Works out the tolerance that would accept a difference, as the keys of a rules file.
namespace assay::findings {

/// The least number of two significant digits that is clearly no less than `value`.
[[nodiscard]] std::string rounded_up(double value);

/// The tightest limit, of the kind that suits them, under which all of an array's finite errors pass.
[[nodiscard]] std::string smallest_limit(const FailureContext& context);

/// The array's limits, loosened so that errors of up to `error` pass too. Empty if that would pass errors as
/// large as the values, or if it is not finite errors that fail.
[[nodiscard]] std::string limits_that_allow(double error, const FailureContext& context);

/// Such as "rtol = 1e-06 and atol = 0.25".
[[nodiscard]] std::string in_one_line(const std::string& rule);

}  // namespace assay::findings
