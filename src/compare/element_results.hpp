#pragma once

#include <array>
#include <cstdint>

#include "compare/decoder.hpp"

// The kernels' verdict on each element of a batch, where a `Summary` has only totals. Findings and heat maps
// are made from these, so they cannot disagree with the comparison about what a mismatch is.
namespace assay {

struct ElementResults {
  static constexpr std::size_t kMaxCount = 1024;
  /// Bit i % 64 of word i / 64 is for element i.
  using Flags = std::array<std::uint64_t, kMaxCount / 64>;
  /// Past the count they are 0, up to the next multiple of 64.
  using Values = std::array<double, kMaxCount>;

  [[nodiscard]] static bool is_set(const Flags& flags, std::size_t i) {
    return (flags[i / 64] >> i % 64 & 1) != 0;
  }
  static void set(Flags& flags, std::size_t i) { flags[i / 64] |= std::uint64_t{1} << i % 64; }

  /// |c - r|. It is infinite where NaN, infinity or a gap makes a mismatch, and nowhere else.
  alignas(64) Values errors;
  /// |r|, which counts only where the error is finite.
  alignas(64) Values magnitudes;
  /// With `has_scores`: the share of its limit that each error uses, and its `WorstElement::score` if it
  /// fails.
  alignas(64) Values limit_shares;
  alignas(64) Values scores;
  Flags mismatches{};
  /// The fill values and holes of the reference, and of the candidate.
  std::array<Flags, 2> gaps{};
  bool has_scores = false;
};

/// Compares up to `kMaxCount` numbers that have just been decoded, and closes the decoders' gaps.
void compare_elements(Decoder& reference, Decoder& candidate, std::size_t count, const Tolerance& tolerance,
                      ElementResults& results);

}  // namespace assay
