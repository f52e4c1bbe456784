#include <algorithm>
#include <cmath>
#include <limits>

#include "compare/element_results.hpp"
#include "compare/kernel.hpp"

namespace assay {

FloatGrid ulp_grid_of(const Numbers& first, const Numbers& second) {
  const auto grid = [](const Numbers& side) { return side.ulp_grid.value_or(side.format.grid()); };
  if (!first.format.is_float()) return grid(second);
  if (!second.format.is_float()) return grid(first);
  return grid(first).digits <= grid(second).digits ? grid(first) : grid(second);
}

FloatGrid narrower_grid(const NumberFormat& first, const NumberFormat& second) {
  return ulp_grid_of({first}, {second});
}

namespace plain {
namespace {

using Rank = WorstElement::Rank;

constexpr double kInfinity = std::numeric_limits<double>::infinity();
/// Doubles hold every integer below this.
constexpr U128 kExactInDouble = U128{1} << 53;

struct Parts {
  Quad real = 0;
  Quad imaginary = 0;

  bool operator==(const Parts&) const = default;
};

template <class Real>
Real magnitude_of(Real value) {
  return value < 0 ? -value : value;
}

bool is_finite(Quad value) { return magnitude_of(value) < kInfinity; }

bool is_nan(Quad value) { return !(magnitude_of(value) >= 0); }

bool is_negative(Quad value) { return (std::bit_cast<U128>(value) >> kF128.sign_bit) != 0; }

std::uint64_t saturated(U128 value) {
  return static_cast<std::uint64_t>(std::min<U128>(value, std::numeric_limits<std::uint64_t>::max()));
}

/// A size that is rounded neither to 0 nor to infinity.
double narrowed(Quad size) {
  using Range = std::numeric_limits<double>;
  return size > 0 ? std::clamp(static_cast<double>(size), Range::denorm_min(), Range::max()) : 0;
}

double modulus(double real, double imaginary) { return rule::modulus_of(real, imaginary); }

Quad modulus(Quad real, Quad imaginary) {
  const Quad larger = std::max(magnitude_of(real), magnitude_of(imaginary));
  const Quad smaller = std::min(magnitude_of(real), magnitude_of(imaginary));
  if (smaller == 0 || !is_finite(larger)) return larger;
  const Quad square = 1 + (smaller / larger) * (smaller / larger);
  const Quad root = std::sqrt(static_cast<long double>(square));
  return larger * ((root + square / root) / 2);
}

/// Judges pairs one by one. Arithmetic is in double where both formats fit it, as in the SIMD kernel.
class ScalarKernel {
 public:
  ScalarKernel(const Numbers& reference, const Numbers& candidate, const Tolerance& tolerance)
      : reference_(reference),
        candidate_(candidate),
        test_(tolerance.for_kernels()),
        wide_floor_(tolerance.floor),
        tracks_limit_used_(tolerance.has_several_terms()),
        complex_(reference.complex || candidate.complex),
        integers_(!reference.format.is_float() && !candidate.format.is_float()),
        in_double_(reference.format.fits_double() && candidate.format.fits_double()),
        same_format_(reference.format.name() == candidate.format.name() &&
                     reference.complex == candidate.complex),
        grid_(ulp_grid_of(reference, candidate)) {}

  Summary run(std::size_t count) {
    for (index_ = 0; index_ < count; ++index_) judge_element();
    summary_.compared = count;
    return summary_;
  }

  void run_each(std::size_t count, ElementResults& results) {
    tracks_limit_used_ = true;
    results.mismatches = {};
    for (index_ = 0; index_ < count; ++index_) {
      summary_ = {};
      judge_element();
      if (summary_.mismatches > 0) ElementResults::set(results.mismatches, index_);
      results.errors[index_] = summary_.nonfinite_mismatches > 0 ? kInfinity : narrowed(summary_.max_abs);
      results.magnitudes[index_] = narrowed(summary_.largest_reference);
      results.limit_shares[index_] = summary_.limit_used;
      results.scores[index_] = narrowed(summary_.worst.score);
    }
  }

 private:
  void judge_element() {
    const std::byte* reference = reference_.from(index_).data;
    const std::byte* candidate = candidate_.from(index_).data;
    if (integers_) {
      judge_integers(decode_integer(reference_.format, reference),
                     decode_integer(candidate_.format, candidate));
    } else {
      judge_floats(reference, candidate);
    }
  }

  static Parts decode(const Numbers& side, const std::byte* element) {
    return {decode_real(side.format, element),
            side.complex ? decode_real(side.format, element + side.format.size) : 0};
  }

  void judge_integers(WideInteger reference, WideInteger candidate) {
    const auto [low, high] = std::minmax(reference.magnitude, candidate.magnitude);
    U128 distance = high - low;
    if (reference.negative != candidate.negative && __builtin_add_overflow(high, low, &distance))
      distance = ~U128{0};
    const auto magnitude = static_cast<double>(reference.magnitude);
    if (distance < kExactInDouble) {
      judge_finite(static_cast<double>(distance), magnitude, test_.floor, saturated(distance), false);
    } else {
      judge_finite<Quad>(static_cast<Quad>(distance), magnitude, wide_floor_, saturated(distance), false);
    }
  }

  void judge_floats(const std::byte* reference_bytes, const std::byte* candidate_bytes) {
    Parts reference = decode(reference_, reference_bytes);
    Parts candidate = decode(candidate_, candidate_bytes);
    const bool bits_differ =
        test_.bits != 0 && !same_bits(reference_bytes, candidate_bytes, reference, candidate);
    const Parts finite_reference{is_finite(reference.real) ? reference.real : 0,
                                 is_finite(reference.imaginary) ? reference.imaginary : 0};
    const bool has_nan = is_nan(reference.real) || is_nan(reference.imaginary);
    if (!drop_matching_nonfinite(reference.real, candidate.real) ||
        !drop_matching_nonfinite(reference.imaginary, candidate.imaginary) ||
        (bits_differ && has_nan && reference == candidate)) {
      ++summary_.mismatches;
      ++summary_.nonfinite_mismatches;
      summary_.largest_reference = std::max(summary_.largest_reference, size_of(finite_reference));
      offer(Rank::NonFinite, 0);
      return;
    }

    const std::uint64_t ulps =
        std::max(ulps_between(reference.real, candidate.real),
                 complex_ ? ulps_between(reference.imaginary, candidate.imaginary) : 0);
    if (in_double_ && judge_in<double>(reference, candidate, test_.floor, ulps, bits_differ)) return;
    if (judge_in<Quad>(reference, candidate, wide_floor_, ulps, bits_differ)) return;
    // Even a Quad overflowed. A quarter of everything does not, though it may lose a subnormal difference.

    const Quad error =
        modulus(candidate.real / 4 - reference.real / 4, candidate.imaginary / 4 - reference.imaginary / 4);
    judge_finite<Quad>(std::max(error, std::bit_cast<Quad>(U128{reference != candidate ? 1U : 0U})),
                       modulus(reference.real / 4, reference.imaginary / 4), wide_floor_ / 4, ulps,
                       bits_differ, /*exponent=*/2);
  }

  /// Across formats there are no bits to compare, so equal values of one sign stand in for them.
  [[nodiscard]] bool same_bits(const std::byte* reference_bytes, const std::byte* candidate_bytes,
                               const Parts& reference, const Parts& candidate) const {
    const auto identical = [](Quad first, Quad second) {
      return first == second && is_negative(first) == is_negative(second);
    };
    if (!same_format_)
      return identical(reference.real, candidate.real) && identical(reference.imaginary, candidate.imaginary);
    for (std::size_t part = 0; part < (complex_ ? 2U : 1U); ++part) {
      if (significant_bits(reference_.format, reference_bytes + part * reference_.format.size) !=
          significant_bits(candidate_.format, candidate_bytes + part * candidate_.format.size)) {
        return false;
      }
    }
    return true;
  }

  /// False if either part is not finite and they do not match. Matching ones become 0.
  bool drop_matching_nonfinite(Quad& reference, Quad& candidate) const {
    if (is_finite(reference) && is_finite(candidate)) return true;
    if (!rule::nonfinite_match(reference, candidate, test_.forbid_nan != 0)) return false;
    reference = candidate = 0;
    return true;
  }

  [[nodiscard]] std::uint64_t ulps_between(Quad reference, Quad candidate) const {
    const U128 first = steps_from_zero(reference, grid_);
    const U128 second = steps_from_zero(candidate, grid_);
    if ((reference < 0) != (candidate < 0)) return saturated(first + second);
    return saturated(std::max(first, second) - std::min(first, second));
  }

  template <class Real>
  [[nodiscard]] Real length(Real real, Real imaginary) const {
    return complex_ ? modulus(real, imaginary) : magnitude_of(real);
  }

  [[nodiscard]] Quad size_of(const Parts& value) const {
    const double narrow = length(static_cast<double>(value.real), static_cast<double>(value.imaginary));
    return in_double_ && narrow < kInfinity ? narrow : length(value.real, value.imaginary);
  }

  /// False, with nothing recorded, if the error or the reference's modulus overflows `Real`.
  template <class Real>
  bool judge_in(const Parts& reference, const Parts& candidate, Real floor, std::uint64_t ulps,
                bool bits_differ) {
    const auto real = static_cast<Real>(reference.real);
    const auto imaginary = static_cast<Real>(reference.imaginary);
    const Real error =
        length(static_cast<Real>(candidate.real) - real, static_cast<Real>(candidate.imaginary) - imaginary);
    const Real magnitude = length(real, imaginary);
    if (!(error < kInfinity && magnitude < kInfinity)) return false;
    judge_finite(error, magnitude, floor, ulps, bits_differ);
    return true;
  }

  /// Applies the rule. The true error, magnitude and floor are these times 2^exponent.
  template <class Real>
  void judge_finite(Real error, Real magnitude, Real floor, std::uint64_t ulps, bool bits_differ,
                    int exponent = 0) {
    const auto unscaled = [exponent](Quad value) {
      return exponent == 0 ? value : times_power_of_two(value, exponent);
    };
    const Real bound = rule::error_bound(&test_, floor, magnitude);
    if (rule::element_fails(&test_, error, bound, ulps, bits_differ)) {
      ++summary_.mismatches;
      if (magnitude == 0) ++summary_.mismatches_at_zero;
      offer(Rank::Failing, test_.only_ulp != 0 ? static_cast<double>(ulps) : unscaled(error - bound));
    } else if (error > 0) {
      offer(Rank::Passing, unscaled(error));
    }
    if (tracks_limit_used_ && error > 0)
      summary_.limit_used = std::max(summary_.limit_used, rule::share_of_limit(&test_, error, bound, ulps));
    summary_.max_abs = std::max(summary_.max_abs, unscaled(error));
    if (magnitude > 0) summary_.max_rel = std::max(summary_.max_rel, static_cast<double>(error / magnitude));
    summary_.max_ulp = std::max(summary_.max_ulp, ulps);
    // A smaller scale than the true one is safe, and an infinite one would pass everything.
    const Quad size = unscaled(magnitude);
    summary_.largest_reference =
        std::max<Quad>(summary_.largest_reference, is_finite(size) ? size : magnitude);
    summary_.error_squares.add_square_of(error, exponent);
    summary_.reference_squares.add_square_of(magnitude, exponent);
  }

  void offer(Rank rank, Quad score) {
    const WorstElement element{rank, score, index_};
    if (element.beats(summary_.worst)) summary_.worst = element;
  }

  Numbers reference_;
  Numbers candidate_;
  rule::ElementTest test_;
  Quad wide_floor_;
  bool tracks_limit_used_;
  bool complex_;
  bool integers_;
  bool in_double_;
  bool same_format_;
  FloatGrid grid_;
  std::size_t index_ = 0;
  Summary summary_;
};

}  // namespace

Summary summarize(const Numbers& reference, const Numbers& candidate, std::size_t count,
                  const Tolerance& tolerance) {
  return ScalarKernel(reference, candidate, tolerance).run(count);
}

void compare_each(const Numbers& reference, const Numbers& candidate, std::size_t count,
                  const Tolerance& tolerance, ElementResults& results) {
  ScalarKernel(reference, candidate, tolerance).run_each(count, results);
}

}  // namespace plain
}  // namespace assay
