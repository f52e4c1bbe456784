#include "compare/value.hpp"

#include <fmt/format.h>

#include <array>
#include <cmath>
#include <cstdlib>
#include <limits>

#include "compare/decoder.hpp"
#include "core/numpy_time.hpp"

// glibc has this on every platform, but declares it only for some compilers.
extern "C" int assay_quad_to_text(char*, std::size_t, const char*, assay::Quad) __asm__("strfromf128");

namespace assay {
namespace {

constexpr std::size_t kShownCharacters = 120;
constexpr std::size_t kShownBytes = 32;
constexpr int kQuadDecimalDigits = 36;

/// The fewest digits that round to the same value on the format's own grid.
std::string shortest_text(Quad value, const NumberFormat& format) {
  std::array<char, 64> text{};
  for (int digits = 1; digits <= kQuadDecimalDigits; ++digits) {
    assay_quad_to_text(text.data(), text.size(), fmt::format("%.{}g", digits).c_str(), value);
    const Quad parsed = parse_quad(text.data());
    if (steps_from_zero(parsed, format.grid()) == steps_from_zero(value, format.grid())) break;
  }
  return text.data();
}

Value float_value(const DataType& type, const std::byte* part) {
  const NumberFormat& format = type.number;
  std::array<std::byte, sizeof(Quad)> bytes{};
  copy_numbers(1, format.size, type.big_endian, part, 0, bytes.data(), 0);
  const Quad value = decode_real(format, bytes.data());
  const auto rounded = static_cast<double>(value);
  if (std::isnan(rounded)) return {rounded, "nan"};
  if (format == kF32) return {rounded, fmt::format("{}", static_cast<float>(rounded))};
  if (format == kF64 || (std::isinf(rounded) && rounded == value))
    return {rounded, fmt::format("{}", rounded)};

  const std::string text = shortest_text(value, format);
  if (format.fits_double()) return {rounded, fmt::format("{}", std::strtod(text.c_str(), nullptr))};
  return rounded == value ? Value{rounded, text} : Value{text, text};
}

Value complex_value(const DataType& type, const std::byte* element) {
  const Value real = float_value(type, element + type.real_offset);
  const Value imaginary = float_value(type, element + type.imaginary_offset);
  const std::string text = real.text + (imaginary.text[0] == '-' ? "" : "+") + imaginary.text + "i";
  const auto* real_part = std::get_if<double>(&real.data);
  const auto* imaginary_part = std::get_if<double>(&imaginary.data);
  if (real_part == nullptr || imaginary_part == nullptr) return {text, text};
  return {std::complex<double>(*real_part, *imaginary_part), text};
}

Value integer_value(WideInteger integer) {
  const std::string text = fmt::format("{}{}", integer.negative ? "-" : "", integer.magnitude);
  const auto low = static_cast<std::uint64_t>(integer.magnitude);
  if (!integer.negative && integer.magnitude == low) return {low, text};
  if (integer.negative && integer.magnitude <= U128{1} << 63)
    return {static_cast<std::int64_t>(0 - low), text};
  return {text, text};
}

template <class Show>
std::string excerpt(std::string_view text, std::size_t focus, std::size_t length, Show show) {
  const std::size_t start =
      text.size() <= length || focus < length / 2 ? 0 : std::min(focus - length / 2, text.size());
  return (start > 0 ? "..." : "") + show(text.substr(start, length)) +
         (start + length < text.size() ? "..." : "");
}

}  // namespace

Value numeric_value(const DataType& type, const std::byte* element) {
  if (type.kind == DataType::Kind::Complex) return complex_value(type, element);
  if (type.number.is_float()) return float_value(type, element);
  const WideInteger integer = integer_in(type, element);
  if (type.kind == DataType::Kind::Time)
    return {integer_value(integer).data, NumpyTime(type.tag).text(ticks_in(type, element))};
  const auto named = type.enum_names.find(integer);
  return named == type.enum_names.end() ? integer_value(integer) : Value{named->second, named->second};
}

Value decoded_value(const DataType& type, const std::byte* element) {
  if (type.coding == Coding()) return numeric_value(type, element);
  Decoder decoder;
  decoder.decode(type, element, type.size, 1, /*keep_nan=*/true);
  if (decoder.has_gaps()) {
    const std::string word = !type.coding.marks_holes ? "fill" : type.tag.empty() ? "unwritten" : type.tag;
    return {word, word};
  }
  const Numbers& numbers = decoder.numbers();
  return numeric_value(numbers.complex ? complex_type(type.number) : number_type(type.number), numbers.data);
}

void tell_apart(Value& first, Value& second) {
  if (first.text != second.text || first.data == second.data) return;
  for (Value* value : {&first, &second}) {
    if (const auto* real = std::get_if<double>(&value->data)) value->text = fmt::format("{}", *real);
  }
}

Value text_value(std::string_view text, std::size_t first_difference) {
  const std::string shown = excerpt(text, first_difference, kShownCharacters,
                                    [](std::string_view part) { return std::string(part); });
  return {shown, '"' + shown + '"'};
}

Value bytes_value(std::string_view bytes, std::size_t first_difference) {
  const std::string shown = excerpt(bytes, first_difference, kShownBytes, [](std::string_view part) {
    std::string digits = "0x";
    for (const char byte : part) digits += fmt::format("{:02x}", static_cast<unsigned char>(byte));
    return digits;
  });
  return {shown, shown};
}

}  // namespace assay
