// assay::compare on one runtime, through the public headers.

#include <gtest/gtest.h>

#include <algorithm>
#include <limits>
#include <numeric>
#include <random>

#include "card.hpp"

namespace assay {
namespace {

Card& card() {
  static Card only;
  return only;
}

template <class T = double>
std::vector<T> ramp(std::size_t count) {
  std::vector<T> values(count);
  std::iota(values.begin(), values.end(), 1);
  return values;
}

std::string facts(const Report& report) {
  const ArrayReport& entry = report.arrays.at(0);
  std::ostringstream text;
  text << report.exit_status() << entry.message << ' ' << entry.compared << ' ' << entry.mismatches;
  if (!entry.worst || !entry.errors) return text.str();
  text << ' ' << entry.worst->reference.text << ' ' << entry.worst->candidate.text << ' '
       << entry.errors->max_ulp << " at";
  for (const std::uint64_t coordinate : entry.worst->index) text << ' ' << coordinate;
  return text.str();
}

/// Any order of axes, with gaps and reversals.
struct Strided {
  Strided(const std::vector<std::uint64_t>& shape, std::mt19937& random) : strides(shape.size()) {
    std::vector<std::size_t> axes(shape.size());
    std::iota(axes.begin(), axes.end(), 0);
    if (random() % 2 == 0) std::shuffle(axes.begin(), axes.end(), random);
    size = random() % 4 == 0 ? 3 : 1;
    std::reverse(axes.begin(), axes.end());
    for (const std::size_t axis : axes) {
      const bool reversed = random() % 5 == 0;
      strides[axis] = static_cast<std::int64_t>(reversed ? -size : size);
      first += reversed ? size * (shape[axis] - 1) : 0;
      size *= shape[axis] + random() % 2 * 2;
    }
  }

  std::vector<std::int64_t> strides;
  std::size_t first = 0;
  std::size_t size;
};

TEST(Device, GivesTheHostsReportForAnyStridesOnEitherSide) {
  std::mt19937 random(7);
  const std::vector<std::vector<std::uint64_t>> shapes{{},          {1},        {300'001},   {3, 70'001},
                                                       {50'001, 3}, {501, 403}, {41, 67, 59}};
  for (std::size_t round = 0; round < 6 * shapes.size(); ++round) {
    const std::vector<std::uint64_t>& shape = shapes[round % shapes.size()];
    const Strided one(shape, random);
    const Strided other = round % 2 == 0 ? one : Strided(shape, random);
    const std::vector<double> reference = ramp(one.size);
    std::vector<double> candidate = ramp(other.size);
    for (int i = 0; i < 20; ++i) candidate[random() % candidate.size()] += 0.25 * i;
    const std::array hosts{View{&reference[one.first], shape, one.strides},
                           View{&candidate[other.first], shape, other.strides}};
    const std::array devices{View{card().put(reference, one.first), shape, one.strides},
                             View{card().put(candidate, other.first), shape, other.strides}};
    const Limits limits = round % 3 == 0 ? Limits{.scaled = 1e-5} : Limits{.atol = 1, .rtol = 1e-6};
    const std::string wanted = facts(compare(hosts[0], hosts[1], limits));
    EXPECT_EQ(facts(compare(hosts[0], devices[1], limits)), wanted) << round;
    EXPECT_EQ(facts(compare(devices[0], hosts[1], limits, card().stream)), wanted) << round;
    EXPECT_EQ(facts(compare(devices[0], devices[1], limits)), wanted) << round;
  }
}

TEST(Device, LeavesToTheHostWhatDoublesCannotJudge) {
  const auto same_as_host = [](const auto& reference, const auto& candidate, const Limits& limits) {
    const Report report = compare({card().put(reference), {reference.size()}},
                                  {card().put(candidate), {candidate.size()}}, limits);
    EXPECT_EQ(report.verdict, Verdict::Different);
    EXPECT_EQ(facts(report), facts(compare(reference, candidate, limits)));
  };
  same_as_host(std::vector{1.7e308}, std::vector{-1.7e308}, {.rtol = 1.5});
  same_as_host(std::vector{INT64_MAX}, std::vector{INT64_MIN}, {.atol = 5});
  same_as_host(std::vector{1.0L}, std::vector{1 + 0x1p-62L}, {});
  same_as_host(std::vector<std::int64_t>{(1L << 60) + 1}, std::vector{0x1p60}, {.allow_type_change = true});
  same_as_host(std::vector{1e-200, 1e-200}, std::vector{2e-200, 2e-200}, {.rel_l2 = 0.5});
  same_as_host(std::vector{1e-45F}, std::vector{0.0F}, {});
}

TEST(Device, TellsBlankArraysFromZeros) {
  const auto is_blank = [](const std::vector<double>& values) {
    return compare({card().put(values), {values.size()}}, {card().put(values), {values.size()}})
        .arrays.at(0)
        .is_blank;
  };
  constexpr double kNan = std::numeric_limits<double>::quiet_NaN();
  EXPECT_TRUE(is_blank({kNan, std::numeric_limits<double>::infinity()}));
  EXPECT_FALSE(is_blank({kNan, 0}));
  EXPECT_FALSE(is_blank({0, kNan}));
  EXPECT_FALSE(is_blank({kNan, 1}));
}

TEST(Device, RefusesAViewThatReachesPastItsMemory) {
  const Report report = compare(ramp(100), {card().put(ramp(99)), {100}});
  EXPECT_EQ(report.arrays.at(0).verdict, Verdict::Error) << report;
}

TEST(Device, RefusesAStrideThatWouldWrapAround) {
  const std::vector<double> values = ramp(2);
  const std::vector<double> ones(2, 1);
  EXPECT_EQ(compare(ones, {card().put(values), {2}, {1L << 61}}).verdict, Verdict::Error);
  EXPECT_EQ(compare(ones, {values.data(), {2}, {1L << 61}}).verdict, Verdict::Error);
}

#ifdef WITH_OPENCL

TEST(Device, RefusesAQueueOfAnotherContextOrNone) {
  const auto buffer = card().put(ramp(4));
  EXPECT_EQ(compare(ramp(4), {ClBuffer<double>(buffer.handle(), Card().queue), {4}}).verdict, Verdict::Error);
  EXPECT_THROW(View(ClBuffer<double>(buffer.handle(), nullptr), {4}), Error);
}

TEST(Device, AFailedCopyIsAnError) {
  cl_mem closed = clCreateBuffer(card().context, CL_MEM_HOST_NO_ACCESS, 32, nullptr, nullptr);
  const Report report = compare(ramp(4), {ClBuffer<double>(closed, card().queue), {4}}, {.atol = 1e308});
  EXPECT_NE(report.arrays.at(0).message.find("clEnqueueReadBuffer failed"), std::string::npos) << report;
}

#else

TEST(Device, AnyCallThatFailsIsAnErrorOrDoesNoHarm) {
  const std::vector<double> reference = ramp(200'000);
  std::vector<double> candidate = reference;
  candidate.back() = 0;
  const std::string wanted = facts(compare(reference, candidate));
  const View second(card().put(candidate), {candidate.size()});
  int errors = 0;
  for (const View& first : {View(reference), View(card().put(reference), {reference.size()})}) {
    ASSERT_EQ(facts(compare(first, second)), wanted);
    for (long calls = 0, left = -1; left < 0; ++calls) {
      stand_in_fail_after(calls);
      const Report report = compare(first, second);
      left = stand_in_fail_after(-1);
      errors += report.verdict == Verdict::Error ? 1 : 0;
      EXPECT_TRUE(report.verdict == Verdict::Error || facts(report) == wanted) << calls << ": " << report;
    }
  }
  EXPECT_GT(errors, 15);
}

TEST(Device, WaitsOnlyForTheStreamThatItIsGiven) {
  const std::vector<double> values = ramp(10);
  const View queued(card().put(values), {10});
  EXPECT_FALSE(compare(values, queued, {}, Card().stream).same());
  EXPECT_TRUE(compare(values, queued, {}, card().stream).same());
}

TEST(Device, WaitsForAGivenStreamEvenForHostArrays) {
  const std::vector<double> values = ramp(10);
  const View queued(card().put(values), {10});
  EXPECT_TRUE(compare(values, values, {}, card().stream).same());
  EXPECT_TRUE(compare(values, queued, {}, Card().stream).same());
}

#ifdef STAND_IN_FOR_HIP
TEST(Device, LeavesTheProgramsLastErrorAloneAndReadsNothingAfterOne) {
  const std::vector<double> values = ramp(10);
  EXPECT_TRUE(compare(values, values).same());
  EXPECT_EQ(hipGetLastError(), 0);
  stand_in_leave_error(9);
  EXPECT_TRUE(compare(values, values).same());
  EXPECT_EQ(compare(values, {card().put(values), {10}}).verdict, Verdict::Error);
  EXPECT_EQ(hipGetLastError(), 9);
}

TEST(Device, IgnoresTheStatusesThatAHealthyProgramLeaves) {
  const std::vector<double> values = ramp(10);
  for (const int status : {600, 704}) {
    stand_in_leave_error(status);
    EXPECT_TRUE(compare(values, {card().put(values), {10}}).same());
    EXPECT_EQ(hipGetLastError(), status);
  }
}

TEST(Device, DropsItsBuffersOnceTheProgramHasResetTheCard) {
  const std::vector<double> values = ramp(10);
  ASSERT_TRUE(compare(values, {card().put(values), {10}}).same());
  hipDeviceReset();
  EXPECT_TRUE(compare(values, {card().put(values), {10}}).same());
  EXPECT_EQ(hipGetLastError(), 0);
}
#endif

TEST(Device, KeepsItsStreamsAndBuffersBetweenComparisons) {
  const std::vector<double> values = ramp(10);
  const View view(card().put(values), {10});
  ASSERT_TRUE(compare(values, view).same());
  const std::size_t created = stand_in_created_objects();
  EXPECT_TRUE(compare(values, view).same());
  EXPECT_EQ(stand_in_created_objects(), created);
}

TEST(Device, WaitsForWorkOnPinnedHostMemory) {
  const std::vector<double> values = ramp(10);
  EXPECT_TRUE(compare(values, {stand_in_put_pinned(values.data(), 80), ElementType::F64, {10}}).same());
}

TEST(Device, CopiesEachByteOnceAndFetchesAhead) {
  const std::vector<double> values = ramp(3'000'000);
  const View view(card().put(values), {values.size()});
  const std::size_t downloaded = stand_in_downloaded_bytes();
  const std::size_t overlapped = stand_in_overlapped_downloads();
  EXPECT_TRUE(compare(values, view).same());
  EXPECT_EQ(stand_in_downloaded_bytes() - downloaded, 8 * values.size());
  EXPECT_GT(stand_in_overlapped_downloads() - overlapped, 8U);
}

#ifdef WITH_KERNELS
/// A process loads the image once, so this needs a new one.
TEST(DeviceDeathTest, ComparesOnTheHostIfTheDriverRefusesItsKernels) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto mismatches_without_kernels = [] {
    constexpr int kInvalidSource = 300;
    stand_in_refuse_images(kInvalidSource);
    const std::vector<float> values = ramp<float>(8);
    const Report report = compare({card().put(values), {7}}, {card().put(values, 1), {7}});
    return static_cast<int>(report.arrays.at(0).mismatches);
  };
  EXPECT_EXIT(std::_Exit(mismatches_without_kernels()), testing::ExitedWithCode(7), "");
}

TEST(Device, ComparesTwoOfItsArraysInPlaceInLittleMemory) {
  const std::vector<float> values = ramp<float>(3'000'000);
  const View first(card().put(values), {values.size() - 1});
  const View second(card().put(values, 1), {values.size() - 1});
  const std::size_t downloaded = stand_in_downloaded_bytes();
  const std::size_t allocated = stand_in_allocated_bytes();
  EXPECT_EQ(compare(first, second).arrays.at(0).mismatches, values.size() - 1);
  EXPECT_LT(stand_in_downloaded_bytes() - downloaded, 10'000U);
  EXPECT_LE(stand_in_allocated_bytes() - allocated, 16U << 20);
}
#endif

#endif

}  // namespace
}  // namespace assay
