#include "compare/overlap.hpp"

#include <cmath>

#include "core/fail.hpp"

namespace assay {
namespace {

using Integer = OverlapSums::Integer;

constexpr int kMantissaBits = 52;
/// Exponents are counted from that of the least double, and a product has the sum of two.
constexpr int kLeastExponent = -1074;
constexpr std::size_t kExponents = std::size_t{2} * (1024 - kLeastExponent);
/// A product keeps 62 bits, which leaves room to add two for each of 2^63 pairs.
constexpr int kProductPoint = 60;

/// Where each sum starts.
constexpr std::size_t kReferenceSquares = 0;
constexpr std::size_t kCandidateSquares = kExponents;
constexpr std::size_t kReal = 2 * kExponents;
constexpr std::size_t kImaginary = 3 * kExponents;
constexpr std::size_t kPairs = 4 * kExponents;

/// A finite double, taken apart.
struct Parts {
  explicit Parts(double value) {
    const auto bits = std::bit_cast<std::uint64_t>(value);
    const std::uint64_t biased = bits << 1 >> (kMantissaBits + 1);
    sign = std::bit_cast<std::int64_t>(bits) >> 63 | 1;
    digits = bits << (64 - kMantissaBits) >> 2;
    if (biased > 0) {
      digits |= std::uint64_t{1} << 62;
      exponent = biased + kMantissaBits - 1;
    } else if (digits > 0) {
      const int shift = std::countl_zero(digits) - 1;
      digits <<= shift;
      exponent = static_cast<std::size_t>(kMantissaBits - shift);
    }
  }

  std::int64_t sign;
  /// The leading one is bit 62.
  std::uint64_t digits;
  std::size_t exponent = 0;
};

void add_product(Integer* sum, const Parts& first, const Parts& second, std::int64_t times) {
  const auto product = static_cast<std::int64_t>(U128{first.digits} * second.digits >> 64);
  sum[first.exponent + second.exponent] += Integer{product * first.sign * second.sign} * times;
}

void add_in_phase(Integer* sums, const Parts& reference, const Parts& candidate, std::int64_t times) {
  add_product(sums + kReferenceSquares, reference, reference, times);
  add_product(sums + kCandidateSquares, candidate, candidate, times);
  add_product(sums + kReal, reference, candidate, times);
}

Quad value_of(const Integer* sum) {
  Quad total = 0;
  for (std::size_t i = 0; i < kExponents; ++i) {
    if (sum[i] == 0) continue;
    const int exponent = static_cast<int>(i) + 2 * kLeastExponent - kProductPoint;
    total += times_power_of_two(static_cast<Quad>(sum[i]), exponent);
  }
  return total;
}

}  // namespace

void Overlap::merge(const Overlap& other) {
  reference_squares += other.reference_squares;
  candidate_squares += other.candidate_squares;
  real += other.real;
  imaginary += other.imaginary;
  pairs += std::min(other.pairs, UINT64_MAX - pairs);
}

std::complex<double> fitted_factor(UpTo up_to, const Overlap& overlap) {
  if (up_to == UpTo::Sign) return overlap.real < 0 ? -1 : 1;
  if (overlap.real == 0 && overlap.imaginary == 0) return 1;
  const std::complex product(static_cast<long double>(overlap.real),
                             static_cast<long double>(overlap.imaginary));
  const long double size =
      up_to == UpTo::Factor
          ? std::sqrt(static_cast<long double>(overlap.candidate_squares / overlap.reference_squares))
          : 1;
  if (!std::isnormal(static_cast<double>(size)))
    fail("the candidate is {:.1e} times as large as the reference, and a factor must fit a double", size);
  const std::complex<double> factor(product / std::abs(product) * size);
  if (up_to == UpTo::Factor && overlap.pairs == 1 && factor != 1.0)
    fail(R"(a factor that is fitted to one value would accept any; give it up_to = false, or fit = "group")");
  return factor;
}

OverlapSums::OverlapSums() : sums_(kPairs + 1) {}

void OverlapSums::add(std::span<const double> reference, std::span<const double> candidate, bool complex,
                      std::uint64_t copies) {
  const auto times = static_cast<std::int64_t>(copies);
  const auto finite = [&](std::size_t i) {
    return std::isfinite(reference[i]) && std::isfinite(candidate[i]);
  };
  Integer* sums = sums_.data();
  std::int64_t pairs = 0;
  for (std::size_t i = 0; i < reference.size(); i += complex ? 2 : 1) {
    if (!finite(i) || (complex && !finite(i + 1))) continue;
    ++pairs;
    const Parts reference_real(reference[i]);
    const Parts candidate_real(candidate[i]);
    add_in_phase(sums, reference_real, candidate_real, times);
    if (!complex) continue;
    const Parts reference_imaginary(reference[i + 1]);
    const Parts candidate_imaginary(candidate[i + 1]);
    add_in_phase(sums, reference_imaginary, candidate_imaginary, times);
    add_product(sums + kImaginary, reference_real, candidate_imaginary, times);
    add_product(sums + kImaginary, reference_imaginary, candidate_real, -times);
  }
  sums[kPairs] += Integer{pairs} * times;
}

std::vector<OverlapSums::Bin> OverlapSums::bins() const {
  std::vector<Bin> used;
  for (std::size_t i = 0; i < sums_.size(); ++i) {
    if (sums_[i] != 0) used.push_back({sums_[i], i});
  }
  return used;
}

void OverlapSums::merge(const std::vector<Bin>& bins) {
  for (const Bin& bin : bins) sums_.at(bin.position) += bin.sum;
}

Overlap OverlapSums::total() const {
  return {value_of(&sums_[kReferenceSquares]), value_of(&sums_[kCandidateSquares]), value_of(&sums_[kReal]),
          value_of(&sums_[kImaginary]), static_cast<std::uint64_t>(sums_[kPairs])};
}

}  // namespace assay
