#include "fingerprint/vectors.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "compare/simd_targets.hpp"
#include "core/number.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "fingerprint/vectors.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace assay::fingerprint::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

constexpr hn::ScalableTag<double> kReals;
constexpr hn::ScalableTag<u64> kWords;
constexpr std::size_t kLanes = hn::MaxLanes(kReals);
using Reals = hn::Vec<hn::ScalableTag<double>>;
using Words = hn::Vec<hn::ScalableTag<u64>>;

constexpr u64 kSignBit = u64{1} << 63;

constexpr std::array<u64, kTile> kBitOfPlace = [] {
  std::array<u64, kTile> bits{};
  for (std::size_t place = 0; place < kTile; ++place) bits[place] = u64{1} << place;
  return bits;
}();

HWY_INLINE Reals load_reals(const double* values) { return hn::LoadU(kReals, values); }

HWY_INLINE Reals load_reals(const float* values) {
  return hn::PromoteTo(kReals, hn::LoadU(hn::Rebind<float, hn::ScalableTag<double>>(), values));
}

template <class Float>
Extremes copy_as(const Float* floats, std::size_t count, double* doubles) {
  Reals low = hn::Set(kReals, std::numeric_limits<double>::infinity());
  Reals high = hn::Neg(low);
  auto odd = hn::FirstN(kReals, 0);
  const auto take = [&](Reals values) HWY_ATTR {
    low = hn::Min(low, values);
    high = hn::Max(high, values);
    const auto is_negative_zero = hn::Eq(hn::BitCast(kWords, values), hn::Set(kWords, kSignBit));
    odd = hn::Or(odd, hn::Or(hn::Not(hn::Eq(values, values)), hn::RebindMask(kReals, is_negative_zero)));
  };
  std::size_t i = 0;
  for (; i + kLanes <= count; i += kLanes) {
    const Reals values = load_reals(floats + i);
    hn::StoreU(values, kReals, doubles + i);
    take(values);
  }
  for (; i < count; ++i) take(hn::Set(kReals, doubles[i] = floats[i]));
  const double min = hn::GetLane(hn::MinOfLanes(kReals, low));
  const double max = hn::GetLane(hn::MaxOfLanes(kReals, high));
  return {min, max, !hn::AllFalse(kReals, odd) || std::isinf(min) || std::isinf(max)};
}

HWY_INLINE Words mixed_words(Words words) {
  words = hn::Mul(hn::Xor(words, hn::ShiftRight<30>(words)), hn::Set(kWords, ASSAY_FIRST_FACTOR));
  words = hn::Mul(hn::Xor(words, hn::ShiftRight<27>(words)), hn::Set(kWords, ASSAY_SECOND_FACTOR));
  return hn::Xor(words, hn::ShiftRight<31>(words));
}

/// Returns the highest digit, and leaves the rest in units of the next.
HWY_INLINE Reals take_digit(Reals& number) {
  const Reals digit = hn::Trunc(number);
  number = hn::Mul(hn::Sub(number, digit), hn::Set(kReals, ASSAY_DIGIT_BASE));
  return digit;
}

/// Each digit of a tile's values. The first vector comes again at the end, so that any rotation can be
/// loaded.
struct alignas(64) TileDigits {
  std::array<std::array<double, kTile + kLanes>, ASSAY_DIGITS> digits;
};

void split(const double* values, std::size_t tiles, double scale, TileDigits* out, TileSums& sums) {
  std::array<Reals, ASSAY_SQUARE_DIGITS> squares;
  squares.fill(hn::Zero(kReals));
  for (std::size_t tile = 0; tile < tiles; ++tile) {
    auto& digits = out[tile].digits;
    for (std::size_t place = 0; place < kTile; place += kLanes) {
      Reals value = hn::Mul(load_reals(values + tile * kTile + place), hn::Set(kReals, scale));
      Reals square = hn::Mul(hn::Mul(value, value), hn::Set(kReals, 1 / ASSAY_DIGIT_BASE));
      HWY_UNROLL(4)
      for (std::size_t i = 0; i < ASSAY_DIGITS; ++i) hn::Store(take_digit(value), kReals, &digits[i][place]);
      HWY_UNROLL(4)
      for (std::size_t i = 0; i < ASSAY_SQUARE_DIGITS; ++i)
        squares[i] = hn::Add(squares[i], take_digit(square));
    }
    for (auto& digit : digits) hn::Store(hn::Load(kReals, digit.data()), kReals, &digit[kTile]);
  }
  for (std::size_t i = 0; i < ASSAY_SQUARE_DIGITS; ++i)
    sums.squares[i] += static_cast<std::int64_t>(hn::GetLane(hn::SumOfLanes(kReals, squares[i])));
}

}  // namespace

Extremes copy_to_doubles_here(const std::byte* floats, std::size_t float_bytes, std::size_t count,
                              double* doubles) {
  return float_bytes == sizeof(float) ? copy_as(reinterpret_cast<const float*>(floats), count, doubles)
                                      : copy_as(reinterpret_cast<const double*>(floats), count, doubles);
}

Hash hash_words_here(const std::byte* words, std::size_t count, u64 first) {
  Words indices = hn::Add(hn::Iota(kWords, 0), hn::Set(kWords, first));
  Words keys = hn::Mul(indices, hn::Set(kWords, ASSAY_GOLDEN_STEP));
  Words high = hn::Zero(kWords);
  Words low = hn::Zero(kWords);
  std::size_t i = 0;
  for (; i + kLanes <= count; i += kLanes) {
    const Words word = hn::LoadU(kWords, reinterpret_cast<const u64*>(words) + i);
    const auto is_zero = hn::Eq(word, hn::Zero(kWords));
    const Words once = mixed_words(hn::Add(keys, word));
    const Words twice = mixed_words(hn::Add(indices, once));
    high = hn::Add(high, hn::IfThenZeroElse(is_zero, twice));
    low = hn::Add(low, hn::IfThenZeroElse(is_zero, hn::Xor(once, twice)));
    indices = hn::Add(indices, hn::Set(kWords, kLanes));
    keys = hn::Add(keys, hn::Set(kWords, kLanes * ASSAY_GOLDEN_STEP));
  }
  Hash hash{hn::GetLane(hn::SumOfLanes(kWords, high)), hn::GetLane(hn::SumOfLanes(kWords, low))};
  for (; i < count; ++i) hash.add(first + i, load<u64>(words + 8 * i));
  return hash;
}

void sketch_tiles_here(const double* values, u64 first_tile, std::size_t tiles, double scale,
                       TileSums& sums) {
  std::array<TileDigits, kBatchTiles> split_tiles;
  split(values, tiles, scale, split_tiles.data(), sums);
  std::array<std::array<u64, kBatchTiles>, kRows + 1> random;
  for (std::size_t tile = 0; tile < tiles; ++tile) {
    for (u64 row = 0; row < kRows; ++row) random[row][tile] = signs_of_tile(first_tile + tile, row);
    random[kRows][tile] = rotations_of_tile(first_tile + tile);
  }
  for (std::size_t slot = 0; slot < kSums; slot += kLanes) {
    const std::size_t row = slot / kTile;
    const Words bits = hn::LoadU(kWords, &kBitOfPlace[slot % kTile]);
    std::array<Reals, ASSAY_DIGITS> totals;
    HWY_UNROLL(4)
    for (std::size_t i = 0; i < ASSAY_DIGITS; ++i) totals[i] = hn::Load(kReals, &sums.digits[i][slot]);
    for (std::size_t tile = 0; tile < tiles; ++tile) {
      const auto negated = hn::RebindMask(kReals, hn::TestBit(hn::Set(kWords, random[row][tile]), bits));
      const Reals signs = hn::IfThenElse(negated, hn::Set(kReals, -1), hn::Set(kReals, 1));
      const std::size_t place = (slot + rotation_in_row(random[kRows][tile], row)) % kTile;
      // These products are exact, so it does not matter whether they are fused.
      HWY_UNROLL(4)
      for (std::size_t i = 0; i < ASSAY_DIGITS; ++i)
        totals[i] = hn::MulAdd(signs, load_reals(&split_tiles[tile].digits[i][place]), totals[i]);
    }
    HWY_UNROLL(4)
    for (std::size_t i = 0; i < ASSAY_DIGITS; ++i) hn::Store(totals[i], kReals, &sums.digits[i][slot]);
  }
  sums.tiles += tiles;
}

}  // namespace assay::fingerprint::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace assay::fingerprint {

HWY_EXPORT(copy_to_doubles_here);
HWY_EXPORT(hash_words_here);
HWY_EXPORT(sketch_tiles_here);

Extremes copy_to_doubles(const std::byte* floats, std::size_t float_bytes, std::size_t count,
                         double* doubles) {
  return HWY_DYNAMIC_DISPATCH(copy_to_doubles_here)(floats, float_bytes, count, doubles);
}

Hash hash_words(const std::byte* words, std::size_t count, u64 first) {
  return HWY_DYNAMIC_DISPATCH(hash_words_here)(words, count, first);
}

void sketch_tiles(const double* values, u64 first_tile, std::size_t tiles, double scale, TileSums& sums) {
  HWY_DYNAMIC_DISPATCH(sketch_tiles_here)(values, first_tile, tiles, scale, sums);
}

}  // namespace assay::fingerprint
#endif
