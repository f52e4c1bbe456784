#include <gtest/gtest.h>
#include <hwy/targets.h>

#include <algorithm>

#include "compare/kernel.hpp"
#include "fingerprint/random_block.hpp"

namespace assay::fingerprint {
namespace {

TEST(Fingerprint, IsTheSameOnEveryTargetAsWhenPiecesOfAnySizeComeInAnyOrder) {
  std::mt19937_64 random(1);
  for (int repeat = 0; repeat < 150; ++repeat) {
    const Shape shape{1 + random() % 3000};
    const RandomNumbers numbers(random, shape[0]);
    const ArrayPtr array = dense_array(numbers.type, shape, numbers.bytes.data());
    const u64 longest = repeat % 2 == 0 ? 3 : 700;  // The short ones are not vectorised.
    std::vector<Box> pieces;
    for (u64 start = 0; start < shape[0]; start += pieces.back().extent[0])
      pieces.push_back({{start}, {std::min(1 + random() % longest, shape[0] - start)}});
    std::shuffle(pieces.begin(), pieces.end(), random);
    FingerprintBuilder by_piece(array->info());
    for (const Box& piece : pieces)
      by_piece.merge(gathered(*cropped(array, piece), piece.start, shape).sums());
    for (const std::int64_t target : simd::usable_targets()) {
      hwy::SetSupportedTargetsForTest(target);
      EXPECT_EQ(words_of(gathered(*array, {}, shape).fingerprint()), words_of(by_piece.fingerprint()))
          << hwy::TargetName(target);
      hwy::SetSupportedTargetsForTest(0);
    }
  }
}

TEST(Fingerprint, StaysExactWhereEveryValueAddsTheLargestDigitsToOneSum) {
  std::vector<double> values(kTile * 20'000);
  for (u64 tile = 0; tile < values.size() / kTile; ++tile) {
    values[tile * kTile + rotation_in_row(rotations_of_tile(tile), 0)] =
        (signs_of_tile(tile, 0) % 2 == 0 ? 1 : -1) * (0x1p20 - 0x1p-20);
  }
  const Shape shape{values.size()};
  const FingerprintBuilder builder =
      gathered(*dense_array(number_type(kF64), shape, values.data()), {}, shape);
  EXPECT_TRUE(builder.sums()[0].slots[0].sums[0] == I128{20'000} * ((I128{1} << 40) - 1));
}

}  // namespace
}  // namespace assay::fingerprint
