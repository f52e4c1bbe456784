#include "store/convert.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "core/derived_array.hpp"
#include "core/fail.hpp"

namespace assay {
namespace {

using Kind = DataType::Kind;

constexpr std::size_t kBatch = 512;

template <class From, class To>
void cast_all(std::size_t count, const std::byte* in, std::byte* out) {
  for (std::size_t i = 0; i < count; ++i) {
    const auto value = static_cast<To>(load<From>(in + i * sizeof(From)));
    std::memcpy(out + i * sizeof value, &value, sizeof value);
  }
}

template <class From>
bool cast_if(const NumberFormat& from, std::size_t count, const std::byte* in, auto cast) {
  const bool matches = std::is_integral_v<From> ? from == integer_format(std::is_signed_v<From>, sizeof(From))
                                                : from == (sizeof(From) == 4 ? kF32 : kF64);
  if (matches) cast(From(), count, in);
  return matches;
}

/// The usual formats go by the processor, and others by way of `Quad`, which holds them exactly.
template <class To, class... Usual>
void to_native_float(std::size_t count, const NumberFormat& from, const std::byte* in, std::byte* out) {
  const auto cast = [out](auto example, std::size_t n, const std::byte* data) {
    cast_all<decltype(example), To>(n, data, out);
  };
  if ((cast_if<Usual>(from, count, in, cast) || ...)) return;
  for (std::size_t i = 0; i < count; ++i) {
    const auto value = static_cast<To>(decode_real(from, in + i * from.size));
    std::memcpy(out + i * sizeof value, &value, sizeof value);
  }
}

template <class To>
void to_float(std::size_t count, const NumberFormat& from, const std::byte* in, std::byte* out) {
  to_native_float<To, double, float, std::int8_t, std::int16_t, std::int32_t, std::int64_t, std::uint8_t,
                  std::uint16_t, std::uint32_t, std::uint64_t>(count, from, in, out);
}

/// For f16 and bf16, whose bits below the sign count the steps from 0.
std::uint16_t half_bits(Quad value, const NumberFormat& to) {
  const unsigned infinity = ((1U << to.exponent_bits) - 1) << to.bits;
  const auto sign = static_cast<unsigned>(std::bit_cast<U128>(value) >> 127) << to.sign_bit;
  const bool is_nan = value != value;  // NOLINT(misc-redundant-expression)
  const U128 steps = std::min<U128>(steps_from_zero(value, to.grid()), infinity);
  return static_cast<std::uint16_t>(sign | static_cast<unsigned>(steps) | (is_nan ? 1U << (to.bits - 1) : 0));
}

void to_integer(const WideInteger& value, const DataType& to, std::byte* out) {
  const bool is_signed = to.number.kind == NumberFormat::Kind::Signed && to.kind != Kind::Bool;
  const U128 bound = U128{1} << (to.kind == Kind::Bool ? 1 : to.number.bits - (is_signed ? 1 : 0));
  if (value.negative ? !is_signed || value.magnitude > bound : value.magnitude >= bound)
    fail("the value {}{} does not fit {}", value.negative ? "-" : "", value.magnitude, to.name());
  const U128 bits = value.negative ? ~value.magnitude + 1 : value.magnitude;
  std::memcpy(out, &bits, to.number.size);
}

/// Both sides are dense and little-endian.
void convert_numbers(std::size_t count, const NumberFormat& from, const std::byte* in, const DataType& type,
                     std::byte* out) {
  const NumberFormat& to = type.number;
  if (from == to && type.kind != Kind::Bool) return static_cast<void>(std::memcpy(out, in, count * to.size));
  if (to == kF64) return to_float<double>(count, from, in, out);
  if (to == kF32) return to_float<float>(count, from, in, out);
  if (to == kLongDouble) return to_float<long double>(count, from, in, out);
  for (std::size_t i = 0; i < count; ++i, in += from.size, out += to.size) {
    if (to.is_float()) {
      const std::uint16_t bits = half_bits(decode_real(from, in), to);
      std::memcpy(out, &bits, sizeof bits);
    } else {
      to_integer(decode_integer(from, in), type, out);
    }
  }
}

bool can_encode(const NumberFormat& format) {
  if (!format.is_float()) return format.size <= 8 && format.bits == 8 * format.size;
  return format == kF16 || format == kBF16 || format == kF32 || format == kF64 || format == kLongDouble;
}

}  // namespace

bool is_numeric(const DataType& type) {
  return type.kind == Kind::Number || type.kind == Kind::Complex || type.kind == Kind::Bool;
}

void check_convertible(const DataType& from, const DataType& to) {
  const char* obstacle = nullptr;
  if (!is_numeric(from) || !is_numeric(to)) {
    obstacle = "the store holds numbers";
  } else if ((from.kind == Kind::Complex) != (to.kind == Kind::Complex)) {
    obstacle = "only one is complex";
  } else if (from.number.is_float() && !to.number.is_float()) {
    obstacle = "fractions would be lost";
  } else if (from.number != to.number && !can_encode(to.number)) {
    obstacle = "Assay does not write that format";
  }
  if (obstacle != nullptr) fail("cannot convert {} to {}: {}", from.name(), to.name(), obstacle);
}

void convert(std::size_t count, const DataType& from, const std::byte* in, const DataType& to,
             std::byte* out) {
  std::array<std::byte, kBatch * sizeof(U128)> given;
  std::array<std::byte, kBatch * sizeof(U128)> made;
  for (std::size_t first = 0; first < count; first += kBatch) {
    const std::size_t batch = std::min(kBatch, count - first);
    const auto convert_part = [&](std::size_t from_offset, std::size_t to_offset) {
      copy_numbers(batch, from.number.size, from.big_endian, in + first * from.size + from_offset, from.size,
                   given.data(), from.number.size);
      convert_numbers(batch, from.number, given.data(), to, made.data());
      copy_numbers(batch, to.number.size, to.big_endian, made.data(), to.number.size,
                   out + first * to.size + to_offset, to.size);
    };
    convert_part(from.real_offset, to.real_offset);
    if (from.kind == Kind::Complex) convert_part(from.imaginary_offset, to.imaginary_offset);
  }
}

std::shared_ptr<const Array> converted(std::shared_ptr<const Array> array, const DataType& type) {
  if (array->info().type == type) return array;
  check_convertible(array->info().type, type);
  ArrayInfo info = array->info();
  const DataType from = std::exchange(info.type, type);
  return derived(std::move(info), {std::move(array)},
                 [from, type](const Box& box, const auto& inputs, Buffer& buffer) {
                   std::byte* out = buffer.reserve(byte_count(box.extent, type.size));
                   convert(element_count(box.extent), from, inputs[0]->read(box), type, out);
                   return out;
                 });
}

}  // namespace assay
