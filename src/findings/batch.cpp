#include "findings/batch.hpp"

#include <algorithm>
#include <limits>

#include "compare/widen.hpp"

namespace assay::findings {

Batch::Batch(const Pair<const DataType*>& types, const Criterion& criterion)
    : types_(types), criterion_(criterion) {
  planes_.reserve((kImaginary + 2) * kBatchCells * sizeof(double));
}

NumberParts Batch::widened(std::size_t side, const std::byte* elements, std::size_t count) {
  Decoder& decoder = decoders_[side];
  decoder.decode(*types_[side], elements, types_[side]->size, count, criterion_.forbid_nan);
  const Numbers& numbers = decoder.numbers();
  if (numbers.format == kF64 && !numbers.complex && count == padded_ && !decoder.has_gaps())
    return {reinterpret_cast<const double*>(numbers.data)};

  const auto part = [&](std::size_t which, double* out) {
    simd::widen(numbers.format, numbers.data + which * numbers.format.size, numbers.complex ? 2 : 1, count,
                out);
    std::fill(out + count, out + padded_, 0);
    for (std::size_t i = 0; decoder.has_gaps() && i < count; ++i)
      out[i] = decoder.is_gap(i) ? std::numeric_limits<double>::quiet_NaN() : out[i];
    return out;
  };
  return {part(0, plane(side)), numbers.complex ? part(1, plane(kImaginary + side)) : nullptr};
}

const double* Batch::magnitudes() {
  if (!has_magnitudes_) lanes::magnitudes(sides_[0], padded_, plane(kMagnitudes));
  has_magnitudes_ = true;
  return plane(kMagnitudes);
}

double Batch::largest_error(const CellFlags& cells, double at_least) const {
  if (largest_.second <= at_least) return at_least;
  return cells.words == largest_.first.words ? largest_.second
                                             : std::max(at_least, lanes::largest(errors(), cells));
}

CellFlags Batch::errors_above(double bound, const CellFlags& cells) const {
  return largest_.second <= bound || !cells.any() ? CellFlags()
                                                  : cells & lanes::above(errors(), bound, padded_);
}

void Batch::load(const Pair<const std::byte*>& elements, std::size_t count) {
  padded_ = divide_up(count, 64) * 64;
  has_magnitudes_ = false;
  sides_ = {widened(0, elements[0], count), widened(1, elements[1], count)};
  lanes::errors(sides_[0], sides_[1], criterion_.forbid_nan, padded_, plane(kErrors));

  constexpr double kLargest = std::numeric_limits<double>::max();
  const Bound bound{std::min(criterion_.bound.floor, kLargest), criterion_.bound.slope};
  mismatches_ = lanes::above(errors(), bound, bound.slope > 0 ? magnitudes() : errors(), padded_);
  largest_ = {mismatches_, lanes::largest(errors(), mismatches_)};
  nonfinite_ = largest_.second > kLargest ? lanes::above(errors(), kLargest, padded_) : CellFlags();
  if (criterion_.ulp && criterion_.grid.digits > 0 && mismatches_.any()) {
    mismatches_ = mismatches_ -
                  (lanes::near(sides_[0], sides_[1], criterion_.grid, *criterion_.ulp, padded_) - nonfinite_);
  }
  if (!criterion_.forbid_nan || !has_gaps()) return;
  CellFlags both_gaps;
  nonfinite_.for_each([&](std::size_t i) {
    if (is_gap(0, i) && is_gap(1, i)) both_gaps.set(i);
  });
  mismatches_ = mismatches_ - both_gaps;
  nonfinite_ = nonfinite_ - both_gaps;
}

}  // namespace assay::findings
