#include "compare/summary.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace assay {
namespace {

/// Values beyond 2^±kSafeExponent move a level, by 2^kLevelExponent, so that their squares stay in range.
constexpr int kSafeExponent = 8000;
constexpr int kLevelExponent = 9000;

Quad lowered(Quad sum, int levels) {
  for (; levels > 0; --levels) sum = times_power_of_two(sum, -2 * kLevelExponent);
  return sum;
}

}  // namespace

void SumOfSquares::add_square_of(Quad value, int exponent) {
  static const Quad large = times_power_of_two(1, kSafeExponent);
  static const Quad small = times_power_of_two(1, -kSafeExponent);
  if (value == 0) return;
  const int level = value > large ? 1 : value < small ? -1 : 0;
  if (level != 0 || exponent != 0) value = times_power_of_two(value, exponent - level * kLevelExponent);
  merge(value * value, level);
}

void SumOfSquares::merge(Quad sum, int level) {
  if (sum == 0) return;
  const int common = is_zero() ? level : std::max(level, level_);
  sum_ = lowered(sum_, common - level_) + lowered(sum, common - level);
  level_ = common;
}

long double SumOfSquares::norm_over(const SumOfSquares& other) const {
  using Range = std::numeric_limits<long double>;
  if (is_zero()) return 0;
  if (other.is_zero()) return Range::infinity();
  const long double ratio =
      std::sqrt(static_cast<long double>(sum_)) / std::sqrt(static_cast<long double>(other.sum_));
  return std::max(std::ldexp(ratio, (level_ - other.level_) * kLevelExponent), Range::denorm_min());
}

void Summary::merge(const Summary& other) {
  compared += other.compared;
  mismatches += other.mismatches;
  nonfinite_mismatches += other.nonfinite_mismatches;
  mismatches_at_zero += other.mismatches_at_zero;
  fill_mismatches += other.fill_mismatches;
  in_blank_blocks += other.in_blank_blocks;
  finite += other.finite;
  max_abs = std::max(max_abs, other.max_abs);
  max_rel = std::max(max_rel, other.max_rel);
  max_ulp = std::max(max_ulp, other.max_ulp);
  limit_used = std::max(limit_used, other.limit_used);
  largest_reference = std::max(largest_reference, other.largest_reference);
  error_squares.merge(other.error_squares);
  reference_squares.merge(other.reference_squares);
  if (other.worst.beats(worst)) worst = other.worst;
}

void Summary::repeat(std::uint64_t copies) {
  compared *= copies;
  mismatches *= copies;
  nonfinite_mismatches *= copies;
  mismatches_at_zero *= copies;
  fill_mismatches *= copies;
  in_blank_blocks *= copies;
  finite *= copies;
  error_squares.multiply(copies);
  reference_squares.multiply(copies);
}

}  // namespace assay
