#pragma once

#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <cstdlib>

namespace assay {

/// Checks a RapidCheck property on the same cases every time, unless RC_PARAMS asks for others.
template <class Property>
void check_property(Property property) {
  setenv("RC_PARAMS", "seed=1 max_success=200", /*replace=*/0);
  EXPECT_TRUE(rc::check(property));
}

/// Uniform over [low, high], at any size of test case.
template <class T>
T pick(T low, T high) {
  return *rc::gen::resize(100, rc::gen::inRange<T>(low, high + 1));
}

template <class T>
T pick_from(const std::vector<T>& choices) {
  return choices[pick<std::size_t>(0, choices.size() - 1)];
}

}  // namespace assay
