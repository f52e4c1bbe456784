#pragma once

#include <array>
#include <cstddef>

#include "fingerprint/fingerprint.hpp"

// The vectorised work of a fingerprint, on a few tiles that stay in the first-level cache.
namespace assay::fingerprint {

inline constexpr std::size_t kBatchTiles = 8;
inline constexpr std::size_t kBatch = kBatchTiles * kTile;

struct Extremes {
  double min;
  double max;
  /// If so, the other two mean nothing.
  bool has_nonfinite_or_negative_zero;
};

/// Copies floats of 4 or 8 bytes to doubles, which may be the same memory. There must be some.
[[nodiscard]] Extremes copy_to_doubles(const std::byte* floats, std::size_t float_bytes, std::size_t count,
                                       double* doubles);

/// Of values of one word each, whose indices count up from `first`.
[[nodiscard]] Hash hash_words(const std::byte* words, std::size_t count, u64 first);

/// Sums of digits, which doubles hold exactly for up to `kMaxTiles`.
struct TileSums {
  static constexpr std::size_t kMaxTiles = std::size_t{1} << (53 - ASSAY_DIGIT_BITS);

  alignas(64) std::array<std::array<double, kSums>, ASSAY_DIGITS> digits{};
  std::array<std::int64_t, ASSAY_SQUARE_DIGITS> squares{};
  std::size_t tiles = 0;
};

/// As `Sums::add`, for up to `kBatchTiles` whole tiles of values that `scale` brings to the level's units.
void sketch_tiles(const double* values, u64 first_tile, std::size_t tiles, double scale, TileSums& sums);

}  // namespace assay::fingerprint
