// A suite for Assay to record and verify. PROBE_VALUE changes what one of its tests computes.

#include <assay/gtest.hpp>
#include <cstdlib>

namespace {

TEST(Solver, Steady) { ASSAY_ASSERT_GOLDEN("x", std::vector{1, 2, 3, 4}, {2, 2}); }

TEST(Solver, Changing) {
  const char* value = std::getenv("PROBE_VALUE");
  const std::vector x{1.0, value != nullptr ? std::atof(value) : 2.0};
  ASSAY_EXPECT_GOLDEN("x", x, {.rtol = 1e-3});
  EXPECT_TRUE(assay::same(std::vector{1.0, 2.0}, x, {.rtol = 0.5}));
}

}  // namespace
