#include "findings/limit_advice.hpp"

#include <fmt/format.h>

#include <cmath>

#include "findings/batch.hpp"

namespace assay::findings {

std::string rounded_up(double value) {
  const double unit = std::pow(10.0, std::floor(std::log10(value)) - 1);
  if (!std::isnormal(unit)) return fmt::format("{:.2g}", 2 * value);
  return fmt::format("{:.2g}", std::ceil(value / unit * (1 + 1e-9)) * unit);
}

std::string smallest_limit(const FailureContext& context) {
  if (!context.result.errors || context.is_member) return "";
  const Errors& errors = *context.result.errors;
  const auto largest = static_cast<double>(errors.max_abs);
  const auto relative = static_cast<double>(errors.max_rel);
  if (context.by_norm) return "rel_l2 = " + rounded_up(static_cast<double>(errors.rel_l2));
  if (context.epsilon == 0 || errors.max_reference == 0) return "atol = " + rounded_up(largest);
  if (static_cast<double>(errors.max_ulp) <= kRoundingUlps) return fmt::format("ulp = {}", errors.max_ulp);
  // In a narrow type, a share of the largest value would pass errors as large as most of the others.
  if (is_narrow(context.epsilon)) return "rel_l2 = " + rounded_up(static_cast<double>(errors.rel_l2));
  const auto of_scale = static_cast<double>(errors.max_abs / errors.max_reference);
  // An error at a reference of 0, which no rtol accepts, would show as a vast number of ULP.
  const bool is_relative = static_cast<double>(errors.max_ulp) * context.epsilon <= 8 * relative;
  return is_relative && relative <= 30 * of_scale ? "rtol = " + rounded_up(relative)
                                                  : "scaled = " + rounded_up(of_scale);
}

std::string in_one_line(const std::string& rule) {
  std::string line;
  for (const char letter : rule) line += letter == '\n' ? std::string(" and ") : std::string(1, letter);
  return line;
}

}  // namespace assay::findings
