#pragma once

#include "compare/kernel.hpp"
#include "core/buffer.hpp"
#include "core/data_type.hpp"

// Turns stored elements into the dense numbers that the kernels take, and keeps track of fill values and
// holes.
namespace assay {

/// Turns one side's stored elements into numbers as the kernels want them, and finds its gaps: the cells that
/// hold a fill value or were never written.
class Decoder {
 public:
  /// The numbers stay where they lie if they can. With `keep_nan`, no NaN is taken for a fill value.
  /// The type and the data must outlive the result.
  void decode(const DataType& type, const std::byte* data, std::size_t stride, std::size_t count,
              bool keep_nan);

  [[nodiscard]] const Numbers& numbers() const { return numbers_; }
  [[nodiscard]] bool has_gaps() const { return has_gaps_; }
  [[nodiscard]] bool is_gap(std::size_t i) const { return has_gaps_ && states_.data()[i] != std::byte{0}; }
  /// Whether each cell is a gap or has no finite part. It stops at the first that has one.
  [[nodiscard]] bool is_blank() const;
  /// The values that are finite, and no gaps.
  [[nodiscard]] std::uint64_t count_finite() const;

  /// Sets both numbers to 0 wherever either side has a gap, so that they weigh in no error, norm or scale.
  /// Returns the gaps that face data as mismatches, without counting them as compared. If `flags` is not
  /// null, it also sets their bits there.
  [[nodiscard]] static Summary close_gaps(Decoder& reference, Decoder& candidate,
                                          std::uint64_t* flags = nullptr);

 private:
  /// Bits of a cell's state, which is 0 for data.
  static constexpr std::uint8_t kGap = 1;
  static constexpr std::uint8_t kCouldBeData = 2;

  template <class Word>
  void find_fills(bool keep_nan);
  void find_holes(const std::byte* data, std::size_t stride);
  void unpack();
  /// Starts the states with data everywhere, unless there are gaps already.
  std::uint8_t* states();
  void zero(const std::uint8_t* where);

  const DataType* type_ = nullptr;
  std::size_t count_ = 0;
  Numbers numbers_;
  bool has_gaps_ = false;
  Buffer dense_;
  Buffer unpacked_;
  Buffer states_;
};

}  // namespace assay
