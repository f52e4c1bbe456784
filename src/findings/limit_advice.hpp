#pragma once

#include <string>

#include "findings/context.hpp"

// Works out the tolerance that would accept a difference, as the keys of a rules file.
namespace assay::findings {

/// The least number of two significant digits that is clearly no less than `value`.
[[nodiscard]] std::string rounded_up(double value);

/// The tightest limit, of the kind that suits them, under which all of an array's finite errors pass.
[[nodiscard]] std::string smallest_limit(const FailureContext& context);

/// Such as "rtol = 1e-06 and atol = 0.25".
[[nodiscard]] std::string in_one_line(const std::string& rule);

}  // namespace assay::findings
