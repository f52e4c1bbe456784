#include "compare/kernel.hpp"

#include <hwy/targets.h>

#include <cmath>
#include <limits>

#include "compare/element_results.hpp"
#include "long_pair.hpp"
#include "property.hpp"
#include "random_pair.hpp"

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

void assert_alike(const Summary& got, const Summary& wanted) { RC_ASSERT(disagreement(got, wanted) == ""); }

RandomPair random_pair() { return RandomPair(pick<std::uint64_t>(0, 1 << 30)); }

TEST(SimdKernel, AgreesWithThePlainKernelOnEveryTarget) {
  const std::vector<std::int64_t> targets = simd::usable_targets();
  ASSERT_FALSE(targets.empty());
  check_property([&] {
    for (int repeat = 0; repeat < 5; ++repeat) {
      RandomPair pair = random_pair();
      const Tolerance tolerance = pair.tolerance();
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

TEST(SimdKernel, ItsScreenChangesNoCountOrMaximumOnAnyTarget) {
  const std::array formats{kF64,
                           kF32,
                           kF16,
                           kBF16,
                           integer_format(true, 2),
                           integer_format(false, 2),
                           integer_format(true, 1),
                           integer_format(false, 1)};
  const std::vector<std::int64_t> targets = simd::usable_targets();
  for (std::uint64_t seed = 0; seed < 640; ++seed) {
    LongPair pair(seed, formats.at(seed % formats.size()), seed % 5 == 0 ? 12000 : 1500);
    const Tolerance tolerance = pair.tolerance();
    const Summary wanted = plain::summarize(pair.side(0), pair.side(1), pair.count(), tolerance);
    for (const std::int64_t target : targets) {
      hwy::SetSupportedTargetsForTest(target);
      EXPECT_EQ(disagreement(simd::summarize(pair.side(0), pair.side(1), pair.count(), tolerance), wanted,
                             tolerance.has_rough_norms),
                "")
          << "seed " << seed << " on " << hwy::TargetName(target);
    }
  }
  hwy::SetSupportedTargetsForTest(0);
}

TEST(SimdKernel, FlagsTheElementsThatThePlainKernelFailsOnEveryTarget) {
  check_property([&] {
    RandomPair pair = random_pair();
    const Tolerance tolerance = pair.tolerance();
    const std::size_t count = std::min(pair.count(), ElementResults::kMaxCount);
    std::vector<Summary> alone(count);
    for (std::size_t i = 0; i < count; ++i)
      alone[i] = plain::summarize(pair.side(0).from(i), pair.side(1).from(i), 1, tolerance);
    ElementResults results{};
    results.has_scores = pick<int>(0, 1) == 1;
    for (const std::int64_t target : simd::usable_targets()) {
      hwy::SetSupportedTargetsForTest(target);
      simd::compare_each(pair.side(0), pair.side(1), count, tolerance, results);
      for (std::size_t i = 0; i < count; ++i) {
        RC_ASSERT(ElementResults::is_set(results.mismatches, i) == (alone[i].mismatches == 1));
        RC_ASSERT(std::isinf(results.errors[i]) == (alone[i].nonfinite_mismatches == 1));
        if (const auto error = static_cast<double>(alone[i].max_abs); std::isnormal(error))
          RC_ASSERT(results.errors[i] == error);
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
    RandomPair pair = random_pair();
    const Tolerance tolerance = pair.tolerance();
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
