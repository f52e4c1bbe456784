#include "compare/floats.hpp"

#include <limits>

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
  const std::size_t step = numbers.complex == complex ? 1 : 2;
  if (step == 2) std::fill(values.begin(), values.end(), 0);
  const auto convert = [&](auto value_at) {
    const std::byte* next = numbers.data;
    for (std::size_t i = 0; i < values.size(); i += step, next += numbers.format.size)
      values[i] = static_cast<double>(value_at(next));
  };
  if (numbers.format == kF32) {
    convert([](const std::byte* bytes) { return load<float>(bytes); });
  } else if (numbers.format == kF64) {
    convert([](const std::byte* bytes) { return load<double>(bytes); });
  } else {
    convert([&](const std::byte* bytes) { return decode_real(numbers.format, bytes); });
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
