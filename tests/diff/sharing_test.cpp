#include <gtest/gtest.h>

#include "blocks/sweep.hpp"
#include "core/memory_array.hpp"
#include "core/tiling.hpp"
#include "diff/large_arrays.hpp"
#include "property.hpp"

namespace assay {
namespace {

Assignment assign_mib(const std::vector<std::uint64_t>& sizes, unsigned ranks) {
  std::vector<LargeArrays> arrays;
  arrays.reserve(sizes.size());
  for (const std::uint64_t size : sizes) arrays.push_back({.size_bytes = size << 20, .divisible = true});
  return assign_by_size(arrays, ranks);
}

TEST(Sharing, SplitsAHugeArrayAndBalancesTheRestByBytes) {
  EXPECT_EQ(assign_mib({1, 3, 1000, 1, 1}, 2).owners, (std::vector{1U, 0U, Assignment::kAllRanks, 1U, 1U}));
  const std::vector<unsigned> owners = assign_mib(std::vector<std::uint64_t>(700, 10), 7).owners;
  for (unsigned rank = 0; rank < 7; ++rank) EXPECT_EQ(std::count(owners.begin(), owners.end(), rank), 100);
}

TEST(Sharing, CutsAnArrayIntoPartsThatTileItEvenly) {
  check_property([] {
    const auto parts = pick(1U, 40U);
    const Shape shape{pick<std::uint64_t>(1, 300), pick<std::uint64_t>(1, 3000),
                      pick<std::uint64_t>(1, 3000)};
    const MemoryArray array({number_type(kF64), shape}, nullptr, Shape(3, 0), Strides(3, 0));
    std::vector<Box> boxes;
    for (unsigned part = 0; part < parts; ++part) {
      boxes.push_back(part_to_sweep({&array, &array}, 256 << 20, part, parts));
      RC_ASSERT(element_count(boxes.back().extent) <= element_count(shape) / parts * 5 / 4 + (1 << 20));
    }
    const Tiling tiling = check_tiling(shape, boxes);
    RC_ASSERT(!tiling.first_gap && !tiling.first_overlap);
  });
}

TEST(Tiling, FindsWhatCountingEachCellFinds) {
  check_property([] {
    const Shape shape{5, 4, 6};
    std::vector<Box> boxes(pick<std::size_t>(0, 8));
    std::vector<int> owners(element_count(shape));
    for (Box& box : boxes) {
      for (const std::uint64_t length : shape) {
        box.start.push_back(pick<std::uint64_t>(0, length));
        box.extent.push_back(pick<std::uint64_t>(0, length - box.start.back()));
      }
      for (std::uint64_t i = 0; i < element_count(box.extent); ++i)
        ++owners[flat_index_within(box, i, shape)];
    }
    const Tiling tiling = check_tiling(shape, boxes);
    const auto is_shared = [](int count) { return count > 1; };
    const auto index_of = [&](auto place) { return static_cast<std::uint64_t>(place - owners.begin()); };
    RC_ASSERT(std::cmp_equal(tiling.uncovered_cells, std::count(owners.begin(), owners.end(), 0)));
    RC_ASSERT(
        std::cmp_equal(tiling.overlapped_cells, std::count_if(owners.begin(), owners.end(), is_shared)));
    RC_ASSERT((tiling.first_gap ? flat_index(*tiling.first_gap, shape) : owners.size()) ==
              index_of(std::find(owners.begin(), owners.end(), 0)));
    RC_ASSERT((tiling.first_overlap ? flat_index(tiling.first_overlap->cell, shape) : owners.size()) ==
              index_of(std::find_if(owners.begin(), owners.end(), is_shared)));
  });
}

}  // namespace
}  // namespace assay
