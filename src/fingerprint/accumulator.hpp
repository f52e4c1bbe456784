#pragma once

#include <memory>
#include <string_view>

#include "compare/decoder.hpp"
#include "fingerprint/sums.hpp"
#include "fingerprint/vectors.hpp"

// Adding the values of one leaf of an element type to a fingerprint's hash, extremes and sketch.

namespace assay::fingerprint {

/// Values whose indices count up from `first`.
struct IndexRange {
  u64 first;
  std::size_t count;
};

/// Feeds the values of one part to its sums. One for each thread.
class Accumulator {
 public:
  explicit Accumulator(std::size_t listed) : sums_{.listed = listed} {}

  /// Takes the decoder's numbers from `position` on. The range counts elements, of which a complex one has
  /// two indices.
  void add_numbers(const Decoder& decoder, std::size_t position, IndexRange range);
  void add_flag(u64 index, bool flag) { sums_.totals.hash.add(index, flag ? 0 : 1); }
  void add_integer(u64 index, WideInteger value);
  void add_text(u64 index, std::string_view text) { sums_.totals.hash.add(chain_of_text(index, text)); }

  /// It must not be used afterwards.
  [[nodiscard]] Sums take();

 private:
  /// Up to `kBatch` numbers that are not complex.
  struct Batch {
    const Decoder& decoder;
    const NumberFormat& format;
    const std::byte* data;
    /// Among the decoder's numbers, with each part of a complex one counted.
    std::size_t position;
    IndexRange range;

    [[nodiscard]] bool is_gap(std::size_t i) const {
      return decoder.is_gap((position + i) >> (decoder.numbers().complex ? 1 : 0));
    }
  };

  void add_doubles(const Batch& batch);
  void add_long_doubles(const Batch& batch);
  void add_integers(const Batch& batch);
  /// Notes the number if it is a gap, not finite, or -0. It then counts as 0. Returns whether it is a value.
  bool mark(const Batch& batch, std::size_t i, double value);
  void sketch(double* tiles, IndexRange range, double largest);
  void flush();

  Sums sums_;
  double min_ = std::numeric_limits<double>::infinity();
  double max_ = -std::numeric_limits<double>::infinity();
  /// Smaller magnitudes are within the level.
  double ceiling_ = 0;
  /// To the level's units. It is 0 where no normal double can do that.
  double scale_ = 0;
  std::unique_ptr<TileSums> pending_;
};

}  // namespace assay::fingerprint
