#include "findings/batch.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "compare/widen.hpp"

namespace assay::findings {

double accumulated_rounding(double epsilon) {
  return std::max(std::pow(epsilon, 0.75), kRoundingUlps * epsilon);
}

double epsilon_of(const Pair<const DataType*>& types) {
  if (!types[0]->number.is_float() && !types[1]->number.is_float()) return 0;
  const FloatGrid grid = ulp_grid_of({.format = types[0]->number},
                                     {.format = types[1]->number, .ulp_grid = types[1]->coding.ulp_grid});
  return std::ldexp(1.0, 1 - grid.digits);
}

Batch::Batch(const Pair<const DataType*>& types, const Tolerance& tolerance)
    : types_(types), tolerance_(tolerance) {}

NumberParts Batch::widened(std::size_t side, const std::byte* elements, std::size_t count) {
  Decoder& decoder = decoders_[side];
  decoder.decode(*types_[side], elements, types_[side]->size, count, tolerance_.forbid_nan);
  const Numbers& numbers = decoder.numbers();
  // A decoder's own buffer may be overwritten when the gaps are closed.
  if (numbers.data == elements && numbers.format == kF64 && !numbers.complex && count == padded_ &&
      !decoder.has_gaps())
    return {reinterpret_cast<const double*>(numbers.data)};

  const auto part = [&](std::size_t which, double* out) {
    simd::widen(numbers.format, numbers.data + which * numbers.format.size, numbers.complex ? 2 : 1, count,
                out);
    std::fill(out + count, out + padded_, 0);
    for (std::size_t i = 0; decoder.has_gaps() && i < count; ++i)
      out[i] = decoder.is_gap(i) ? std::numeric_limits<double>::quiet_NaN() : out[i];
    return out;
  };
  return {part(0, storage_->real[side].data()),
          numbers.complex ? part(1, storage_->imaginary[side].data()) : nullptr};
}

double Batch::largest_error(const CellFlags& cells, double at_least) const {
  if (largest_error_ <= at_least) return at_least;
  return cells.words == mismatches_.words ? largest_error_
                                          : std::max(at_least, lanes::largest(errors(), cells));
}

CellFlags Batch::errors_above(double bound, const CellFlags& cells) const {
  return largest_error_ <= bound || !cells.any() ? CellFlags()
                                                 : cells & lanes::above(errors(), bound, padded_);
}

void Batch::load(const Pair<const std::byte*>& elements, std::size_t count) {
  padded_ = divide_up(count, 64) * 64;
  sides_ = {widened(0, elements[0], count), widened(1, elements[1], count)};
  compare_elements(decoders_[0], decoders_[1], count, tolerance_, storage_->results);
  mismatches_ = {storage_->results.mismatches};
  if (tolerance_.bits) mismatches_ = mismatches_ & lanes::above(errors(), 0, padded_);
  largest_error_ = lanes::largest(errors(), mismatches_);
  nonfinite_ = errors_above(std::numeric_limits<double>::max(), mismatches_);
}

}  // namespace assay::findings
