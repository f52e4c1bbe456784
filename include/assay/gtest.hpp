#pragma once

// GoogleTest assertions that compare arrays, and print Assay's report when they fail.

#include <gtest/gtest.h>

#include <assay/assay.hpp>
#include <optional>
#include <string>

namespace assay {
namespace detail {

/// What this rank knows so far of the last array that this thread checked. Unset if checks are off.
ASSAY_API std::optional<Report> last_check();

inline testing::AssertionResult assertion_from(const Report& report) {
  return (report.same() ? testing::AssertionSuccess() : testing::AssertionFailure()) << "\n" << report;
}

/// Under the running test's name, so that many tests can share one golden.
inline std::string name_in_test(std::string_view name) {
  const testing::TestInfo* test = testing::UnitTest::GetInstance()->current_test_info();
  return test == nullptr
             ? std::string(name)
             : std::string(test->test_suite_name()) + "/" + test->name() + "/" + std::string(name);
}

inline testing::AssertionResult last_check_passed() {
  const std::optional<Report> report = last_check();
  if (report) return assertion_from(*report);
  return testing::AssertionFailure()
         << "nothing was compared: run this under `assay record` or `assay verify`";
}

}  // namespace detail

/// For EXPECT_TRUE and ASSERT_TRUE, which then print the report.
inline testing::AssertionResult same(const View& reference, const View& candidate, const Limits& limits = {},
                                     Stream stream = {}) {
  return detail::assertion_from(compare(reference, candidate, limits, stream));
}

}  // namespace assay

/// Takes what `assay::check` does, and fails the running test if the array differs from the golden.
#define ASSAY_EXPECT_GOLDEN(name, ...) \
  EXPECT_TRUE(                         \
      (assay::check(assay::detail::name_in_test(name), __VA_ARGS__), assay::detail::last_check_passed()))
#define ASSAY_ASSERT_GOLDEN(name, ...) \
  ASSERT_TRUE(                         \
      (assay::check(assay::detail::name_in_test(name), __VA_ARGS__), assay::detail::last_check_passed()))
