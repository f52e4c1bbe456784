#pragma once

#include <assay/report.hpp>
#include <string_view>

namespace assay {

/// Whether `limits` would accept 0 in place of each finite value of an array of `type`, whose largest
/// magnitude is `largest`. A `largest` of 0 may mean that the values were never decoded, so then only a limit
/// that is too loose for any values counts.
[[nodiscard]] bool accepts_zeros(const Limits& limits, std::string_view type, long double largest);

/// Adds one warning for all the arrays whose limits accept zeros, if there are any. It reads no values.
void warn_of_loose_limits(Report& report);

}  // namespace assay
