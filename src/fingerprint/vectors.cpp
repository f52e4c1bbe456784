#include "fingerprint/vectors.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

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

/// In place of std::array, whose constructor is not compiled for this instruction set. On Arm, GCC then
/// cannot construct the vectors in it.
template <class Vector, std::size_t kSize>
struct Vectors {
  HWY_INLINE Vectors() {}  // NOLINT(modernize-use-equals-default)
  HWY_INLINE Vector& operator[](std::size_t i) { return values[i]; }
  HWY_INLINE const Vector& operator[](std::size_t i) const { return values[i]; }

  Vector values[kSize];  // NOLINT(modernize-avoid-c-arrays)
};

/// So many vectors go through each step together, since one alone would leave the processor waiting for it.
constexpr std::size_t kGroup = 4;
constexpr std::size_t kGroupLanes = kGroup * kLanes;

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

/// `SumOfLanes` adds signed words on AVX-512, which must not overflow.
HWY_INLINE u64 wrapping_sum(Words words) {
  std::array<u64, kLanes> lanes;
  hn::StoreU(words, kWords, lanes.data());
  return std::accumulate(lanes.begin(), lanes.end(), u64{0});
}

template <class Step>
HWY_INLINE void for_group(Step step) {
  HWY_UNROLL(4)
  for (std::size_t i = 0; i < kGroup; ++i) step(i);
}

HWY_INLINE void mix(Vectors<Words, kGroup>& words) {
  for_group([&](std::size_t i) HWY_ATTR {
    words[i] = hn::Mul(hn::Xor(words[i], hn::ShiftRight<30>(words[i])), hn::Set(kWords, ASSAY_FIRST_FACTOR));
  });
  for_group([&](std::size_t i) HWY_ATTR {
    words[i] = hn::Mul(hn::Xor(words[i], hn::ShiftRight<27>(words[i])), hn::Set(kWords, ASSAY_SECOND_FACTOR));
  });
  for_group([&](std::size_t i) HWY_ATTR { words[i] = hn::Xor(words[i], hn::ShiftRight<31>(words[i])); });
}

/// As `Digits::of`, but no digit waits for the one before. Each product and difference is exact.
template <std::size_t kCount>
HWY_INLINE Vectors<Reals, kCount> digits_of(Reals number) {
  const Reals base = hn::Set(kReals, ASSAY_DIGIT_BASE);
  Vectors<Reals, kCount> digits;
  Reals above = digits[0] = hn::Trunc(number);
  double factor = 1;
  HWY_UNROLL(4)
  for (std::size_t i = 1; i < kCount; ++i) {
    factor *= ASSAY_DIGIT_BASE;
    const Reals down_to_here = hn::Trunc(hn::Mul(number, hn::Set(kReals, factor)));
    digits[i] = hn::NegMulAdd(above, base, down_to_here);
    above = down_to_here;
  }
  return digits;
}

/// Each digit of a tile's values. The first group comes again at the end, so that any rotation can be loaded.
struct alignas(64) TileDigits {
  std::array<std::array<double, kTile + kGroupLanes>, ASSAY_DIGITS> digits;
};

/// Returns whether any lowest digit is not 0.
bool split(const double* values, std::size_t tiles, double scale, TileDigits* out, TileSums& sums) {
  Vectors<Reals, ASSAY_SQUARE_DIGITS> squares;
  for (std::size_t i = 0; i < ASSAY_SQUARE_DIGITS; ++i) squares[i] = hn::Zero(kReals);
  Reals lowest = hn::Zero(kReals);
  for (std::size_t tile = 0; tile < tiles; ++tile) {
    HWY_UNROLL(1)
    for (std::size_t place = 0; place < kTile; place += kLanes) {
      const Reals value = hn::Mul(load_reals(values + tile * kTile + place), hn::Set(kReals, scale));
      const auto digits = digits_of<ASSAY_DIGITS>(value);
      const std::size_t again = place < kGroupLanes ? place + kTile : place;
      HWY_UNROLL(4)
      for (std::size_t i = 0; i < ASSAY_DIGITS; ++i) {
        hn::Store(digits[i], kReals, &out[tile].digits[i][place]);
        hn::Store(digits[i], kReals, &out[tile].digits[i][again]);
      }
      lowest = hn::Or(lowest, digits[ASSAY_DIGITS - 1]);
      const auto of_square = digits_of<ASSAY_SQUARE_DIGITS>(
          hn::Mul(hn::Mul(value, value), hn::Set(kReals, 1 / ASSAY_DIGIT_BASE)));
      HWY_UNROLL(4)
      for (std::size_t i = 0; i < ASSAY_SQUARE_DIGITS; ++i) squares[i] = hn::Add(squares[i], of_square[i]);
    }
  }
  for (std::size_t i = 0; i < ASSAY_SQUARE_DIGITS; ++i)
    sums.squares[i] += static_cast<std::int64_t>(hn::GetLane(hn::SumOfLanes(kReals, squares[i])));
  return !hn::AllTrue(kReals, hn::Eq(lowest, hn::Zero(kReals)));
}

/// Adds the highest `kCount` digits of the tiles to every row.
template <std::size_t kCount>
void add_to_rows(const TileDigits* split_tiles, u64 first_tile, std::size_t tiles, TileSums& sums) {
  std::array<std::array<u64, kBatchTiles>, kRows + 1> random;
  for (std::size_t tile = 0; tile < tiles; ++tile) {
    for (u64 row = 0; row < kRows; ++row) random[row][tile] = signs_of_tile(first_tile + tile, row);
    random[kRows][tile] = rotations_of_tile(first_tile + tile);
  }
  for (std::size_t slot = 0; slot < kSums; slot += kGroupLanes) {
    const std::size_t row = slot / kTile;
    Vectors<Vectors<Reals, kCount>, kGroup> totals;
    for_group([&](std::size_t i) HWY_ATTR {
      HWY_UNROLL(4)
      for (std::size_t digit = 0; digit < kCount; ++digit)
        totals[i][digit] = hn::Load(kReals, &sums.digits[digit][slot + i * kLanes]);
    });
    for (std::size_t tile = 0; tile < tiles; ++tile) {
      const Words negated = hn::Set(kWords, random[row][tile]);
      const std::size_t place = (slot + rotation_in_row(random[kRows][tile], row)) % kTile;
      for_group([&](std::size_t i) HWY_ATTR {
        const Words bits = hn::LoadU(kWords, &kBitOfPlace[slot % kTile + i * kLanes]);
        const Reals signs = hn::IfThenElse(hn::RebindMask(kReals, hn::TestBit(negated, bits)),
                                           hn::Set(kReals, -1), hn::Set(kReals, 1));
        // These products are exact, so it does not matter whether they are fused.
        HWY_UNROLL(4)
        for (std::size_t digit = 0; digit < kCount; ++digit) {
          totals[i][digit] = hn::MulAdd(
              signs, load_reals(&split_tiles[tile].digits[digit][place + i * kLanes]), totals[i][digit]);
        }
      });
    }
    for_group([&](std::size_t i) HWY_ATTR {
      HWY_UNROLL(4)
      for (std::size_t digit = 0; digit < kCount; ++digit)
        hn::Store(totals[i][digit], kReals, &sums.digits[digit][slot + i * kLanes]);
    });
  }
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
  for (; i + kGroupLanes <= count; i += kGroupLanes) {
    const auto word = [&](std::size_t k) HWY_ATTR {
      return hn::LoadU(kWords, reinterpret_cast<const u64*>(words) + i + k * kLanes);
    };
    Vectors<Words, kGroup> once;
    Vectors<Words, kGroup> twice;
    for_group([&](std::size_t k) HWY_ATTR {
      once[k] = hn::Add(keys, word(k));
      keys = hn::Add(keys, hn::Set(kWords, kLanes * ASSAY_GOLDEN_STEP));
    });
    mix(once);
    for_group([&](std::size_t k) HWY_ATTR {
      twice[k] = hn::Add(indices, once[k]);
      indices = hn::Add(indices, hn::Set(kWords, kLanes));
    });
    mix(twice);
    for_group([&](std::size_t k) HWY_ATTR {
      const auto is_zero = hn::Eq(word(k), hn::Zero(kWords));
      high = hn::IfThenElse(is_zero, high, hn::Add(high, twice[k]));
      low = hn::IfThenElse(is_zero, low, hn::Add(low, hn::Xor(once[k], twice[k])));
    });
  }
  Hash hash{wrapping_sum(high), wrapping_sum(low)};
  for (; i < count; ++i) hash.add(first + i, load<u64>(words + 8 * i));
  return hash;
}

void sketch_tiles_here(const double* values, u64 first_tile, std::size_t tiles, double scale,
                       TileSums& sums) {
  std::array<TileDigits, kBatchTiles> split_tiles;
  // Two digits often hold all of a batch, above all of narrow floats.
  if (split(values, tiles, scale, split_tiles.data(), sums)) {
    add_to_rows<ASSAY_DIGITS>(split_tiles.data(), first_tile, tiles, sums);
  } else {
    add_to_rows<ASSAY_DIGITS - 1>(split_tiles.data(), first_tile, tiles, sums);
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
