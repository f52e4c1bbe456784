#include "compare/kernel.hpp"

#include <hwy/targets.h>

#include <cmath>
#include <limits>
#include <random>
#include <sstream>

#include "property.hpp"

namespace assay {
namespace {

using Rank = WorstElement::Rank;

constexpr double kInf = std::numeric_limits<double>::infinity();
constexpr double kNan = std::numeric_limits<double>::quiet_NaN();
constexpr double kMax = std::numeric_limits<double>::max();

template <class T>
Numbers numbers(const NumberFormat& format, const std::vector<T>& values, bool complex = false) {
  return {format, complex, reinterpret_cast<const std::byte*>(values.data())};
}

Summary plain_doubles(const std::vector<double>& reference, const std::vector<double>& candidate,
                      const Tolerance& tolerance = {}) {
  return plain::summarize(numbers(kF64, reference), numbers(kF64, candidate), reference.size(), tolerance);
}

double rel_l2(const Summary& summary) {
  return static_cast<double>(summary.error_squares.norm_over(summary.reference_squares));
}

/// Everything that must agree to the last bit.
std::string exact_part(const Summary& summary) {
  std::ostringstream text;
  text << std::hexfloat << summary.compared << " compared, mismatches " << summary.mismatches << '/'
       << summary.nonfinite_mismatches << '/' << summary.mismatches_at_zero << ", abs "
       << static_cast<long double>(summary.max_abs) << ", rel " << summary.max_rel << ", ulp "
       << summary.max_ulp << ", used " << summary.limit_used << ", scale "
       << static_cast<long double>(summary.largest_reference) << ", worst "
       << static_cast<int>(summary.worst.rank) << ' ' << static_cast<long double>(summary.worst.score)
       << " at " << summary.worst.index;
  return text.str();
}

void assert_alike(const Summary& got, const Summary& wanted) {
  RC_ASSERT(exact_part(got) == exact_part(wanted));
  for (const auto norm : {&Summary::error_squares, &Summary::reference_squares}) {
    RC_ASSERT((got.*norm).is_zero() == (wanted.*norm).is_zero());
    if (!(wanted.*norm).is_zero()) RC_ASSERT(std::abs((got.*norm).norm_over(wanted.*norm) - 1) < 1e-12);
  }
}

/// Two sides that are mostly close, with special values strewn in at a chosen rate.
class RandomPair {
 public:
  RandomPair()
      : random_(pick<std::uint64_t>(0, 1 << 30)),
        count_(pick_from<std::size_t>({pick<std::size_t>(1, 40), pick<std::size_t>(1000, 2200)})) {
    std::vector<NumberFormat> formats{kF64, kF32, kF16, kBF16};
    complex_ = pick(0, 4) == 0;
    for (const std::size_t size : {1U, 2U, 4U, 8U}) {
      if (!complex_)
        formats.insert(formats.end(),
                       {integer_format(true, size), integer_format(false, size), size > 2 ? kF64 : kF32});
    }
    formats_[0] = pick_from(formats);
    formats_[1] = pick(0, 2) == 0 ? pick_from(formats) : formats_[0];
    const auto special_rate = pick_from<double>({0, 0, 0.001, 0.3});
    const auto change_rate = pick_from<double>({0, 0.001, 0.5, 1});
    const int exponent = pick_from<int>({0, 0, 5, 62, -20, -140, 120, -600, 600, -1060, 1020});
    const auto noise = pick_from<double>({1e-15, 1e-7, 1e-2, 3});
    skipped_ = pick<std::size_t>(0, 7);
    for (std::size_t i = 0; i < (skipped_ + count_) * (complex_ ? 2 : 1); ++i) {
      const double value = chance(special_rate) ? special() : std::ldexp(uniform() * 4 - 2, exponent);
      append(0, value);
      append(1, chance(special_rate / 2) ? special()
                : chance(change_rate)    ? value * (1 + noise * (uniform() - 0.5))
                                         : value);
    }
  }

  [[nodiscard]] std::size_t count() const { return count_; }
  [[nodiscard]] Numbers side(std::size_t side) const {
    return Numbers{formats_[side], complex_, bytes_[side].data()}.from(skipped_);
  }

 private:
  double uniform() { return std::uniform_real_distribution<>()(random_); }
  bool chance(double rate) { return uniform() < rate; }

  double special() {
    constexpr std::array kSpecials{0.0,   -0.0,   kNan, -kNan, kInf,    -kInf,  kMax,
                                   -kMax, 5e-324, 1.0,  -1.0,  65504.0, 0x1p63, 0x1p53};
    return kSpecials[random_() % kSpecials.size()];
  }

  void append(std::size_t side, double value) {
    const NumberFormat& format = formats_[side];
    U128 word = 0;
    if (format.is_float()) {
      const U128 infinity = ((U128{1} << format.exponent_bits) - 1) << format.bits;
      word = std::isnan(value)   ? infinity + 1
             : std::isinf(value) ? infinity
                                 : std::min(steps_from_zero(value, format.grid()), infinity);
      if (std::signbit(value)) word |= U128{1} << format.sign_bit;
    } else {
      const auto size = static_cast<std::uint64_t>(std::abs(value) < 0x1p63 ? std::abs(value) : 0x1p63);
      word = value < 0 ? 0 - size : size;
    }
    const auto* first = reinterpret_cast<const std::byte*>(&word);
    bytes_[side].insert(bytes_[side].end(), first, first + format.size);
  }

  std::mt19937_64 random_;
  std::size_t count_;
  std::size_t skipped_ = 0;
  bool complex_ = false;
  std::array<NumberFormat, 2> formats_;
  std::array<std::vector<std::byte>, 2> bytes_;
};

Tolerance random_tolerance() {
  const bool forbid_nan = pick(0, 3) == 0;
  if (pick(0, 6) == 0) return {.bits = true, .forbid_nan = forbid_nan};
  Tolerance tolerance{.floor = pick_from<double>({0, 0, 1e-9, 1, 1e300, kInf}),
                      .rtol = pick_from<double>({0, 0, 1e-15, 1e-7, 0.01, 1.9}),
                      .forbid_nan = forbid_nan};
  if (pick(0, 2) == 0) tolerance.ulp = pick_from<std::uint64_t>({0, 1, 4, std::uint64_t{1} << 62});
  return tolerance;
}

TEST(SimdKernel, AgreesWithThePlainKernelOnEveryTarget) {
  const std::vector<std::int64_t> targets = simd::usable_targets();
  ASSERT_FALSE(targets.empty());
  check_property([&] {
    for (int repeat = 0; repeat < 5; ++repeat) {
      const RandomPair pair;
      const Tolerance tolerance = random_tolerance();
      const Summary wanted = plain::summarize(pair.side(0), pair.side(1), pair.count(), tolerance);
      for (const std::int64_t target : targets) {
        hwy::SetSupportedTargetsForTest(target);
        RC_LOG() << pair.side(0).format.name() << ' ' << pair.side(1).format.name() << ' '
                 << hwy::TargetName(target) << '\n';
        RC_ASSERT(simd::instruction_set() == hwy::TargetName(target));
        assert_alike(simd::summarize(pair.side(0), pair.side(1), pair.count(), tolerance), wanted);
      }
    }
  });
  hwy::SetSupportedTargetsForTest(0);
}

TEST(SimdKernel, ReadsEveryHalfPrecisionValueOnEveryTarget) {
  std::vector<std::uint16_t> halves(1 << 16);
  std::vector<double> values;
  for (std::size_t i = 0; i < halves.size(); ++i) {
    halves[i] = static_cast<std::uint16_t>(i);
    values.push_back(static_cast<double>(decode_real(kF16, numbers(kF16, halves).from(i).data)));
  }
  for (const std::int64_t target : simd::usable_targets()) {
    hwy::SetSupportedTargetsForTest(target);
    EXPECT_EQ(simd::summarize(numbers(kF16, halves), numbers(kF64, values), halves.size(), {}).mismatches,
              0U);
  }
  hwy::SetSupportedTargetsForTest(0);
}

TEST(Summary, MergesToTheSameWhereverTheValuesAreCutAndInEitherOrder) {
  check_property([] {
    const RandomPair pair;
    const Tolerance tolerance = random_tolerance();
    const auto cut = pick<std::size_t>(0, pair.count());
    Summary high =
        simd::summarize(pair.side(0).from(cut), pair.side(1).from(cut), pair.count() - cut, tolerance);
    if (high.worst.rank != Rank::None) high.worst.index += cut;
    high.merge(simd::summarize(pair.side(0), pair.side(1), cut, tolerance));
    assert_alike(high, simd::summarize(pair.side(0), pair.side(1), pair.count(), tolerance));
  });
}

TEST(PlainKernel, ExcusesNoNonFiniteValue) {
  const Summary summary = plain_doubles({1, kNan, kInf, kInf, kNan, kInf}, {kNan, 1, 1, -kInf, kNan, kInf},
                                        {.floor = kInf, .rtol = 1e9, .ulp = 1U << 30});
  EXPECT_EQ(summary.mismatches, 4U);
  EXPECT_EQ(summary.nonfinite_mismatches, 4U);
  EXPECT_EQ(plain_doubles({kNan}, {kNan}, {.forbid_nan = true}).mismatches, 1U);
}

TEST(PlainKernel, PassesExactlyAtTheLimit) {
  EXPECT_EQ(plain_doubles({4}, {6}, {.floor = 1, .rtol = 0.25}).mismatches, 0U);
  EXPECT_EQ(plain_doubles({4}, {std::nextafter(6, 7)}, {.floor = 1, .rtol = 0.25}).mismatches, 1U);
}

TEST(PlainKernel, CountsUlpsAcrossOneZero) {
  EXPECT_EQ(plain_doubles({-5e-324}, {5e-324}).max_ulp, 2U);
  EXPECT_EQ(plain_doubles({-0.0}, {0.0}).max_ulp, 0U);
  EXPECT_EQ(plain_doubles({1}, {2}).max_ulp, std::uint64_t{1} << 52);
}

TEST(PlainKernel, CountsUlpsInTheNarrowerTypeWithoutClampingToItsRange) {
  const std::vector<float> narrow{0.1F, std::numeric_limits<float>::max()};
  const std::vector<double> wide{0.1, 1e300};
  const Summary summary = plain::summarize(numbers(kF64, wide), numbers(kF32, narrow), 2, {.ulp = 1000});
  EXPECT_EQ(summary.mismatches, 1U);
  EXPECT_EQ(summary.worst.index, 1U);
}

TEST(PlainKernel, JudgesErrorsThatOverflowADouble) {
  EXPECT_EQ(plain_doubles({kMax}, {-kMax}, {.rtol = 1.9}).mismatches, 1U);
  EXPECT_EQ(plain_doubles({kMax}, {-kMax}, {.rtol = 2}).mismatches, 0U);
  EXPECT_DOUBLE_EQ(rel_l2(plain_doubles({kMax}, {-kMax})), 2);
}

TEST(PlainKernel, SeesATinyPartBesideAHugeOne) {
  const std::vector<double> reference{kMax, 0};
  const std::vector<double> candidate{kMax, 5e-324};
  EXPECT_EQ(
      plain::summarize(numbers(kF64, reference, true), numbers(kF64, candidate, true), 1, {}).mismatches, 1U);
}

TEST(PlainKernel, KeepsNormsInRangeAtBothEndsOfQuad) {
  for (const int exponent : {-16490, -9000, 0, 9000, 16381}) {
    const std::vector<Quad> reference{times_power_of_two(3, exponent), times_power_of_two(4, exponent)};
    const std::vector<Quad> candidate{reference[0], -reference[1]};
    const Summary summary =
        plain::summarize(numbers(kF128, reference), numbers(kF128, candidate), 2, {.rtol = 1.9});
    EXPECT_DOUBLE_EQ(rel_l2(summary), 1.6) << exponent;
    EXPECT_EQ(summary.mismatches, 1U) << exponent;
  }
}

TEST(PlainKernel, PicksTheWorstByKindThenExcessThenIndex) {
  EXPECT_EQ(plain_doubles({1, 1, 1}, {9, kNan, kNan}).worst.index, 1U);
  EXPECT_EQ(plain_doubles({1000, 1, 1}, {1005, 2, 2}, {.rtol = 0.01}).worst.index, 1U);
  EXPECT_EQ(plain_doubles({1, 1000, 1000}, {1.5, 1005, 1005}, {.rtol = 1}).worst.index, 1U);
}

}  // namespace
}  // namespace assay
