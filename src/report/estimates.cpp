#include "report/estimates.hpp"

#include <fmt/format.h>

#include <cmath>

#include "core/reasons.hpp"
#include "report/wording.hpp"

namespace assay {

std::string estimate_text(const ArrayReport& entry) {
  const Estimate& estimate = entry.estimate.value();
  const double limit = entry.limits.rel_l2.value_or(0);
  std::string text =
      std::isinf(estimate.rel_l2)
          ? "relative L2 error inf"
          : fmt::format("relative L2 error estimated at {} ({} to {})", error_text(estimate.rel_l2),
                        error_text(estimate.low), error_text(estimate.high));
  if (!has_reason(entry, Reason::Norm)) return text;
  if (limit < estimate.low) return fmt::format("{} exceeds {}", text, limit);
  if (limit < estimate.resolution)
    return fmt::format("{}; the tolerance {} is below the fingerprint's resolution of {}", text, limit,
                       error_text(estimate.resolution));
  return fmt::format("{} may exceed {}", text, limit);
}

}  // namespace assay
