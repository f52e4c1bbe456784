#include <gtest/gtest.h>

#include <numeric>

#include "paged/stores.hpp"

namespace assay::paged {
namespace {

using Cell = std::array<std::size_t, 3>;

const PagedOptions kSmallCache{.cache_bytes = 512, .page_bytes = 64, .backing = Backing::File};

/// Where a halo's coordinate leads, or -1 for a zero.
int source_of(int at, int length, Edge edge) {
  if (edge == Edge::Periodic) return (at + 8 * length) % length;
  return edge == Edge::Nearest || (at >= 0 && at < length) ? std::clamp(at, 0, length - 1) : -1;
}

TEST(Tiles, HoldTheirHalosUnderEachEdgeRuleAndCoverTheArray) {
  constexpr int kHalo = 3;
  const Cell shape = {2, 7, 9};
  PagedArray<int> in(2 * 7 * 9, kSmallCache);
  std::iota(in.begin(), in.end(), 1);
  for (const Edge edge : {Edge::Zero, Edge::Nearest, Edge::Periodic}) {
    PagedArray<int> out(in.size(), kSmallCache);
    Tile<int, 3> tile(shape, {5, 3, 4}, kHalo, edge);
    ASSERT_EQ(tile.count(), 9U);
    for (std::size_t number = 0; number < tile.count(); ++number) {
      tile.read(in, number);
      const auto end = [&](std::size_t axis) { return static_cast<int>(tile.extent()[axis]) + kHalo; };
      const auto source = [&](std::size_t axis, int step) {
        return source_of(static_cast<int>(tile.origin()[axis]) + step, static_cast<int>(shape[axis]), edge);
      };
      for (int z = -kHalo; z < end(0); ++z) {
        for (int y = -kHalo; y < end(1); ++y) {
          for (int x = -kHalo; x < end(2); ++x) {
            const bool is_zero = std::min({source(0, z), source(1, y), source(2, x)}) < 0;
            ASSERT_EQ(tile(z, y, x), is_zero ? 0 : 1 + (source(0, z) * 7 + source(1, y)) * 9 + source(2, x));
            tile(z, y, x) *= -1;
          }
        }
      }
      tile.write(out);
    }
    EXPECT_TRUE(
        std::equal(in.begin(), in.end(), out.begin(), [](int one, int other) { return one == -other; }));
  }
}

TEST(Tiles, RefuseWhatDoesNotFit) {
  PagedArray<int> array(12, kSmallCache);
  using Square = Tile<int, 2>;
  EXPECT_THROW(Square({3, 5}, {2, 2}).read(array, 0), Error);
  EXPECT_THROW(Square({3, 4}, {2, 2}).read(array, 4), Error);
  EXPECT_THROW(Square({3, 4}, {0, 2}), Error);
  EXPECT_THROW(Square({3, 4}, {2, 2}, SIZE_MAX), Error);
  EXPECT_EQ(Square({0, 4}, {2, 2}).count(), 0U);
  PagedArray<int> empty(0, kSmallCache);
  EXPECT_THROW(Square({4, 0}, {2, 2}).write(empty), Error);
}

std::uint64_t morton_code(const Cell& cell) {
  std::uint64_t code = 0;
  for (int bit = 15; bit >= 0; --bit) {
    for (const std::size_t coordinate : cell) code = 2 * code + (coordinate >> bit & 1);
  }
  return code;
}

TEST(ZOrder, VisitsEachCellOnceInMortonOrderWhateverTheShapeAndParts) {
  for (const Cell& shape : {Cell{1, 1, 1}, {1, 32, 32}, {1, 19, 70}, {1, 1, 1000}, {9, 5, 13}, {4, 0, 4}}) {
    for (const std::size_t parts : {1U, 3U, 7U}) {
      std::vector<std::uint64_t> codes;
      const auto visit = [&](std::size_t z, std::size_t y, std::size_t x) {
        EXPECT_TRUE(z < shape[0] && y < shape[1] && x < shape[2]);
        codes.push_back(morton_code({z, y, x}));
      };
      const std::size_t cells = shape[0] * shape[1] * shape[2];
      for (std::size_t part = 0; part < parts; ++part) {
        const std::size_t before = codes.size();
        if (shape[0] == 1) {
          for_each_in_z_order<2>(
              {shape[1], shape[2]}, [&](std::size_t y, std::size_t x) { visit(0, y, x); }, part, parts);
        } else {
          for_each_in_z_order(shape, visit, part, parts);
        }
        EXPECT_LE(codes.size() - before, cells / parts + 1);
      }
      EXPECT_EQ(codes.size(), cells);
      EXPECT_EQ(std::adjacent_find(codes.begin(), codes.end(), std::greater_equal()), codes.end());
    }
  }
}

}  // namespace
}  // namespace assay::paged
