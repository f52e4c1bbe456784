#include "heatmaps/element_scorer.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "compare/widen.hpp"

namespace assay::heatmaps {
namespace {

using Level = ElementScore::Level;

constexpr double kInfinity = std::numeric_limits<double>::infinity();
constexpr double kLargest = std::numeric_limits<double>::max();

/// Fills `out` from the real parts, or from the imaginary ones.
void to_doubles(const Numbers& numbers, bool imaginary, std::vector<double>& out) {
  if (imaginary && !numbers.complex) return std::fill(out.begin(), out.end(), 0);
  simd::widen(numbers.format, numbers.data + (imaginary ? numbers.format.size : 0), numbers.complex ? 2 : 1,
              out.size(), out.data());
}

std::uint64_t ulps_between(double first, double second, bool as_floats) {
  const auto steps = [=](double value) -> std::uint64_t {
    return as_floats ? std::bit_cast<std::uint32_t>(static_cast<float>(std::abs(value)))
                     : std::bit_cast<std::uint64_t>(std::abs(value));
  };
  if ((first < 0) != (second < 0)) return steps(first) + steps(second);
  return std::max(steps(first), steps(second)) - std::min(steps(first), steps(second));
}

/// A size that is neither rounded to 0 nor to infinity.
double narrowed(Quad size) {
  return size == 0 ? 0 : std::clamp(static_cast<double>(size), std::numeric_limits<double>::min(), kLargest);
}

double exact_bound(const NumberFormat& first, const NumberFormat& second) {
  if (first.fits_double() && second.fits_double()) return kInfinity;
  return !first.is_float() && !second.is_float() ? 0x1p52 : 0;
}

}  // namespace

ElementScorer::ElementScorer(const Pair<const DataType*>& types, const Tolerance& tolerance)
    : types_(types),
      tolerance_(tolerance),
      floor_(static_cast<double>(tolerance.floor)),
      complex_(types[0]->kind == DataType::Kind::Complex || types[1]->kind == DataType::Kind::Complex),
      exact_below_(exact_bound(types[0]->number, types[1]->number)),
      native_grid_(types[0]->number == types[1]->number &&
                   (types[0]->number == kF32 || types[0]->number == kF64)) {}

bool ElementScorer::score(const Pair<const std::byte*>& data, const Pair<std::size_t>& strides,
                          std::size_t count) {
  data_ = data;
  strides_ = strides;
  for (std::size_t side = 0; side < 2; ++side) {
    Decoder& decoder = decoders_[side];
    decoder.decode(*types_[side], data[side], strides[side], count, tolerance_.forbid_nan);
    real_[side].resize(count);
    imaginary_[side].resize(count);
    to_doubles(decoder.numbers(), false, real_[side]);
    if (complex_) to_doubles(decoder.numbers(), true, imaginary_[side]);
    for (std::size_t i = 0; decoder.has_gaps() && i < count; ++i) {
      if (decoder.is_gap(i)) real_[side][i] = std::bit_cast<double>(kGapBits);
    }
  }
  const double* references = real_[0].data();
  const double* candidates = real_[1].data();
  // Most values need no more than their real parts.
  const double plain_below = complex_ || tolerance_.bits ? 0 : exact_below_;
  std::size_t equal = 0;
  while (equal < count && references[equal] == candidates[equal] && std::abs(references[equal]) < plain_below)
    ++equal;
  if (equal == count) return false;

  scores_.resize(count);
  ElementScore* scores = scores_.data();
  const bool counts_ulps = tolerance_.ulp.has_value();
  for (std::size_t i = 0; i < count; ++i) {
    const double magnitude = std::abs(references[i]);
    const double error = std::abs(candidates[i] - references[i]);
    if (!(magnitude + error < plain_below) || (counts_ulps && error > 0)) {
      scores[i] = score_one(i);
    } else if (error > 0) {
      scores[i] = by_rule(error, magnitude, 0);
    } else {
      scores[i] = {.magnitude = magnitude};
    }
  }
  return true;
}

ElementScore ElementScorer::score_one(std::size_t i) {
  if (decoders_[0].is_gap(i) || decoders_[1].is_gap(i))
    return {gaps_match(i) ? Level::Equal : Level::Unmatched};
  const double reference = real_[0][i];
  const double candidate = real_[1][i];
  const auto length = [&](double real, double imaginary) {
    return complex_ ? rule::modulus_of(real, imaginary) : std::abs(real);
  };
  const double error = length(candidate - reference, imaginary_[1][i] - imaginary_[0][i]);
  const double magnitude = length(reference, imaginary_[0][i]);
  const bool exact = magnitude < exact_below_ && std::abs(candidate) < exact_below_ && error < kInfinity;
  if (exact && error > 0 && (!tolerance_.ulp || native_grid_)) {
    const bool as_floats = types_[0]->number.size == sizeof(float);
    return by_rule(error, magnitude,
                   !tolerance_.ulp ? 0
                                   : std::max(ulps_between(reference, candidate, as_floats),
                                              ulps_between(imaginary_[0][i], imaginary_[1][i], as_floats)));
  }
  const bool finite = magnitude < kInfinity;
  if ((exact && error == 0 && !tolerance_.bits) ||
      ((finite || !tolerance_.forbid_nan) && have_equal_bytes(i)))
    return {.magnitude = finite ? magnitude : 0};
  return by_kernel(i);
}

inline ElementScore ElementScorer::by_rule(double error, double magnitude, std::uint64_t ulps) const {
  const double bound = rule::error_bound(floor_, tolerance_.rtol, magnitude);
  const bool has_ulp = tolerance_.ulp.has_value();
  const std::uint64_t ulp = tolerance_.ulp.value_or(0);
  const double share = rule::share_of_limit(error, bound, ulps, has_ulp, ulp);
  if (!rule::element_fails(error, bound, ulps, has_ulp, ulp, false))
    return {Level::Passing, error, magnitude, share, error};
  const bool only_ulp = has_ulp && floor_ == 0 && tolerance_.rtol == 0;
  return {Level::Failing, error, magnitude, share, only_ulp ? static_cast<double>(ulps) : error - bound};
}

ElementScore ElementScorer::by_kernel(std::size_t i) const {
  const Summary summary =
      plain::summarize(decoders_[0].numbers().from(i), decoders_[1].numbers().from(i), 1, tolerance_);
  if (summary.nonfinite_mismatches > 0) return {Level::Unmatched};
  const double magnitude = narrowed(summary.largest_reference);
  if (summary.worst.rank == WorstElement::Rank::None) return {.magnitude = magnitude};
  ElementScore scored = by_rule(narrowed(summary.max_abs), magnitude, summary.max_ulp);
  scored.level = summary.mismatches > 0 ? Level::Failing : Level::Passing;
  scored.score = narrowed(summary.worst.score);
  return scored;
}

bool ElementScorer::gaps_match(std::size_t i) {
  if (decoders_[0].is_gap(i) && decoders_[1].is_gap(i)) return true;
  for (std::size_t side = 0; side < 2; ++side) {
    gap_decoders_[side].decode(*types_[side], data_[side] + i * strides_[side], strides_[side], 1,
                               tolerance_.forbid_nan);
  }
  return Decoder::close_gaps(gap_decoders_[0], gap_decoders_[1]).mismatches == 0;
}

bool ElementScorer::have_equal_bytes(std::size_t i) const {
  const Numbers& reference = decoders_[0].numbers();
  const Numbers& candidate = decoders_[1].numbers();
  return reference.format == candidate.format && reference.complex == candidate.complex &&
         std::memcmp(reference.from(i).data, candidate.from(i).data, reference.element_bytes()) == 0;
}

}  // namespace assay::heatmaps
