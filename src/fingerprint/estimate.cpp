#include "fingerprint/estimate.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/fail.hpp"

namespace assay::fingerprint {
namespace {

/// A sketch's norm is taken to lie within this share of the true one.
constexpr double kSpread = 0.3;
/// Above what the dropped digits of up to 2^52 values come to, as a share of their norm.
constexpr double kDroppedShare = 0x1p-54;
/// Above the rounding of a norm, a minimum or a maximum, and of the arithmetic here.
constexpr double kRoundingShare = 0x1p-30;

}  // namespace

Estimate estimate(const Part& reference, const Part& candidate) {
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  if (reference.sums.empty()) return {kInfinity, kInfinity, kInfinity, 0};
  if (candidate.sums.empty()) return {1, 1, 1, 0};
  if (reference.is_listed != candidate.is_listed || reference.sums.size() != candidate.sums.size())
    fail("the fingerprint's sums do not fit its type and shape");
  const auto share_of_norm = [&](double fraction, int exponent) {
    return std::ldexp(fraction / reference.norm.fraction, exponent - reference.norm.exponent);
  };
  const auto share = [&](const Scaled& number) { return share_of_norm(number.fraction, number.exponent); };

  const int unit = std::max(reference.unit, candidate.unit);
  double squares = 0;
  for (std::size_t i = 0; i < reference.sums.size(); ++i) {
    const double difference = std::ldexp(static_cast<double>(candidate.sums[i]), candidate.unit - unit) -
                              std::ldexp(static_cast<double>(reference.sums[i]), reference.unit - unit);
    squares += difference * difference;
  }
  const double rows = reference.is_listed ? 1 : kRows;
  const double middle = share_of_norm(std::sqrt(squares / rows), unit);
  if (std::isinf(middle) || std::isinf(share(candidate.norm)))
    return {kInfinity, std::numeric_limits<double>::max(), kInfinity, 0};

  const double half_steps = std::sqrt(static_cast<double>(reference.sums.size()) / rows) / 2;
  const double rounding = share_of_norm(half_steps, reference.unit) +
                          share_of_norm(half_steps, candidate.unit) +
                          kDroppedShare * (1 + share(candidate.norm));
  const double spread = (reference.is_listed ? 0 : kSpread) + kRoundingShare;
  double low = std::max(middle - rounding, 0.0) / (1 + spread);
  // No error is smaller than the change in the norm, or in an extreme.
  const auto note_change = [&](const Scaled& before, const Scaled& after) {
    const double slack = kRoundingShare * (std::abs(share(before)) + std::abs(share(after)));
    low = std::max(low, std::abs(share(after) - share(before)) - slack);
  };
  note_change(reference.norm, candidate.norm);
  note_change(reference.min.value(), candidate.min.value());
  note_change(reference.max.value(), candidate.max.value());
  const double rel_l2 = std::max(middle, low);
  return {rel_l2, low, (rel_l2 + rounding) / (1 - spread), rounding / (1 - spread)};
}

}  // namespace assay::fingerprint
