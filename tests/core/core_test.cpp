#include <assay/error.hpp>
#include <cmath>
#include <numeric>

#include "core/number.hpp"
#include "core/shape.hpp"
#include "core/strided.hpp"
#include "core/text.hpp"
#include "property.hpp"

namespace assay {
namespace {

template <class T>
Quad decoded(const NumberFormat& format, T value) {
  return decode_real(format, reinterpret_cast<const std::byte*>(&value));
}

TEST(Number, DecodesAsTheProcessorDoes) {
  check_property([] {
    const auto bits = *rc::gen::resize(100, rc::gen::arbitrary<std::uint64_t>());
    const auto wide = std::bit_cast<double>(bits);
    const auto narrow = std::bit_cast<float>(static_cast<std::uint32_t>(bits));
    RC_PRE(!std::isnan(wide) && !std::isnan(narrow));
    RC_ASSERT(static_cast<bool>(decoded(kF64, wide) == wide && decoded(kF32, narrow) == narrow));
    RC_ASSERT(static_cast<bool>(decoded(kLongDouble, wide / 3.0L) == wide / 3.0L));
  });
}

TEST(Number, DecodesHalfPrecisionLandmarks) {
  EXPECT_EQ(static_cast<double>(decoded<std::uint16_t>(kF16, 0x7BFF)), 65504);
  EXPECT_EQ(static_cast<double>(decoded<std::uint16_t>(kF16, 0x8001)), -0x1p-24);
  EXPECT_TRUE(std::isinf(static_cast<double>(decoded<std::uint16_t>(kF16, 0x7C00))));
  EXPECT_EQ(static_cast<double>(decoded<std::uint16_t>(kBF16, 0x3FC0)), 1.5);
}

TEST(Number, RoundsToANarrowerGridAsACastDoes) {
  check_property([] {
    const double value = std::ldexp(static_cast<double>(pick<std::int64_t>(0, 1 << 26)), pick(-180, 100));
    RC_ASSERT(static_cast<std::uint32_t>(steps_from_zero(value, kF32.grid())) ==
              std::bit_cast<std::uint32_t>(static_cast<float>(value)));
  });
}

TEST(Shape, RefusesWhatIsPastTheLimits) {
  EXPECT_THROW(static_cast<void>(element_count({1ULL << 32, 1ULL << 32})), Error);
  EXPECT_THROW(static_cast<void>(element_count(Shape(kMaxRank + 1, 1))), Error);
  EXPECT_EQ(element_count({1ULL << 40, 1ULL << 40, 0}), 0U);
}

TEST(Strided, CopiesBetweenAnyTwoOrders) {
  check_property([] {
    Shape shape(pick<std::size_t>(0, 4));
    for (std::uint64_t& length : shape) length = pick_from<std::uint64_t>({1, 2, 3, 5, 19});
    std::vector<std::uint32_t> rows(element_count(shape));
    std::vector<std::uint32_t> columns(rows.size());
    std::iota(rows.begin(), rows.end(), 0);
    copy_box(shape, 4, reinterpret_cast<std::byte*>(rows.data()), row_major_strides(shape, 4),
             reinterpret_cast<std::byte*>(columns.data()), column_major_strides(shape, 4));
    const auto index = pick<std::uint64_t>(0, rows.size() - 1);
    const std::int64_t offset =
        offset_of(coordinates_of(index, shape), Shape(shape.size(), 0), column_major_strides(shape, 1));
    RC_ASSERT(columns[static_cast<std::size_t>(offset)] == index);
  });
}

TEST(Text, OrdersNumbersByValue) {
  std::vector<std::string> names{"step_10", "step_9", "step_09", "step", "a100000000000000000000000",
                                 "a2",      "step_9b"};
  std::sort(names.begin(), names.end(), natural_less);
  EXPECT_EQ(names, (std::vector<std::string>{"a2", "a100000000000000000000000", "step", "step_09", "step_9",
                                             "step_9b", "step_10"}));
}

TEST(Text, EscapesWhatCouldSteerATerminalAndKeepsOtherScripts) {
  EXPECT_EQ(printable("a\x1b[2J\n\xc2\x9b\xff\xed\xa0\x80"), R"(a\x1b[2J\n\u009b\xff\xed\xa0\x80)");
  EXPECT_EQ(printable("ρ 密度"), "ρ 密度");
  EXPECT_EQ(printable("ρρρρρρρρ", 7), "ρ...ρ");
}

}  // namespace
}  // namespace assay
