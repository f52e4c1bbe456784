#include "compare/floats.hpp"

#include <limits>

#include "compare/widen.hpp"

namespace assay {

bool is_floating(const DataType& type) {
  return (type.kind == DataType::Kind::Number || type.kind == DataType::Kind::Complex) &&
         type.number.is_float();
}

std::span<const double> as_doubles(const Decoder& decoder, std::size_t count, bool complex, Buffer& buffer) {
  const Numbers& numbers = decoder.numbers();
  const std::size_t width = complex ? 2 : 1;
  if (numbers.format == kF64 && numbers.complex == complex && !decoder.has_gaps())
    return {reinterpret_cast<const double*>(numbers.data), count * width};

  const std::span values(reinterpret_cast<double*>(buffer.reserve(count * width * sizeof(double))),
                         count * width);
  const bool same_kind = numbers.complex == complex;
  simd::widen(numbers.format, numbers.data, 1, same_kind ? values.size() : count, values.data());
  for (std::size_t i = count; complex && !same_kind && i-- > 0;) {
    values[2 * i] = values[i];
    values[2 * i + 1] = 0;
  }
  for (std::size_t i = 0; decoder.has_gaps() && i < count; ++i) {
    if (decoder.is_gap(i)) values[i * width] = std::numeric_limits<double>::quiet_NaN();
  }
  return values;
}

void add_gap_mark(DataType& type, const DataType& source) {
  const Coding& coding = source.coding;
  if (type.coding.marks_holes || (coding.fills.empty() && !coding.default_fill && !coding.marks_holes))
    return;
  type.coding.marks_holes = true;
  type.tag = coding.marks_holes ? source.tag : "fill";
  ++type.size;
}

}  // namespace assay
