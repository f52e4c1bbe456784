#include "core/number.hpp"

#include <algorithm>
#include <limits>
#include <list>

// glibc has this on every platform, but declares it only for some compilers.
extern "C" assay::Quad assay_text_to_quad(const char*, char**) __asm__("strtof128");

namespace assay {
namespace {

constexpr int kQuadMantissaBits = kF128.bits;

U128 low_bits(int count) { return count >= 128 ? ~U128{0} : (U128{1} << count) - 1; }

U128 field(U128 word, int first, int count) { return (word >> first) & low_bits(count); }

U128 word_of(const NumberFormat& format, const std::byte* bytes) {
  U128 word = 0;
  std::memcpy(&word, bytes, format.size);
  return word;
}

Quad power_of_two(int exponent) {
  return std::bit_cast<Quad>(static_cast<U128>(exponent + kF128.bias) << kQuadMantissaBits);
}

Quad decode_magnitude(const NumberFormat& format, U128 word) {
  const U128 exponent = field(word, format.first_exponent_bit, format.exponent_bits);
  U128 mantissa = field(word, format.first_bit, format.bits);
  const int fraction_bits = format.grid().digits - 1;
  if (exponent == low_bits(format.exponent_bits)) {
    const U128 fraction = mantissa & low_bits(fraction_bits);
    const double nan = std::numeric_limits<double>::quiet_NaN();
    if (format.specials == NumberFormat::Specials::Ieee) {
      return fraction == 0 ? std::numeric_limits<double>::infinity() : nan;
    }
    if (format.specials == NumberFormat::Specials::NanOnly && fraction == low_bits(fraction_bits)) return nan;
  }
  if (exponent != 0 && !format.stores_leading_one) mantissa |= U128{1} << fraction_bits;
  const int scale = std::max(static_cast<int>(exponent), 1) - format.bias - fraction_bits;
  return times_power_of_two(static_cast<Quad>(mantissa), scale);
}

}  // namespace

Quad parse_quad(const char* text) { return assay_text_to_quad(text, nullptr); }

Quad times_power_of_two(Quad value, int exponent) {
  return value * power_of_two(exponent / 2) * power_of_two(exponent - exponent / 2);
}

bool NumberFormat::fits_double() const {
  if (!is_float()) return bits <= 32;
  return grid().digits <= DBL_MANT_DIG && bias <= kF64.bias && (1 << exponent_bits) - bias <= kF64.bias + 2;
}

std::string NumberFormat::name() const {
  if (!is_float()) return (kind == Kind::Signed ? "i" : "u") + std::to_string(8 * size);
  const auto is = [this](const NumberFormat& known) {
    return grid() == known.grid() && exponent_bits == known.exponent_bits;
  };
  if (is(kF64)) return "f64";
  if (is(kF32)) return "f32";
  if (is(kF16)) return "f16";
  if (is(kBF16)) return "bf16";
  if (is(kF80)) return "f80";
  if (is(kF128)) return "f128";
  std::string text = "f" + std::to_string(1 + exponent_bits + bits) + "e" + std::to_string(exponent_bits) +
                     "m" + std::to_string(bits);
  if (bias != (1 << (exponent_bits - 1)) - 1) text += "b" + std::to_string(bias);
  return text;
}

WideInteger decode_integer(const NumberFormat& format, const std::byte* bytes) {
  const U128 value = field(word_of(format, bytes), format.first_bit, format.bits);
  if (format.kind == NumberFormat::Kind::Signed && (value >> (format.bits - 1)) != 0) {
    return {(~value + 1) & low_bits(format.bits), true};
  }
  return {value, false};
}

Quad decode_real(const NumberFormat& format, const std::byte* bytes) {
  if (!format.is_float()) {
    const WideInteger integer = decode_integer(format, bytes);
    return integer.negative ? -static_cast<Quad>(integer.magnitude) : static_cast<Quad>(integer.magnitude);
  }
  const U128 word = word_of(format, bytes);
  const Quad magnitude = decode_magnitude(format, word);
  if (field(word, format.sign_bit, 1) == 0) return magnitude;
  const bool is_nan = magnitude == 0 && format.specials == NumberFormat::Specials::NanForNegativeZero;
  return is_nan ? std::numeric_limits<double>::quiet_NaN() : -magnitude;
}

const std::array<double, 256>& values_of_bytes(const NumberFormat& format) {
  thread_local std::list<std::pair<NumberFormat, std::array<double, 256>>> tables;
  for (const auto& table : tables) {
    if (table.first == format) return table.second;
  }
  std::array<double, 256>& values = tables.emplace_back(format, std::array<double, 256>()).second;
  for (std::size_t i = 0; i < values.size(); ++i) {
    const auto byte = static_cast<std::byte>(i);
    values[i] = static_cast<double>(decode_real(format, &byte));
  }
  return values;
}

U128 significant_bits(const NumberFormat& format, const std::byte* bytes) {
  const U128 word = word_of(format, bytes);
  const U128 sign_and_exponent = field(word, format.sign_bit, 1) << format.exponent_bits |
                                 field(word, format.first_exponent_bit, format.exponent_bits);
  return sign_and_exponent << format.bits | field(word, format.first_bit, format.bits);
}

U128 steps_from_zero(Quad value, FloatGrid grid) {
  const auto word = std::bit_cast<U128>(value);
  const auto biased = static_cast<int>(field(word, kQuadMantissaBits, kF128.exponent_bits));
  const U128 significand =
      field(word, 0, kQuadMantissaBits) | (biased != 0 ? U128{1} << kQuadMantissaBits : 0);
  const int exponent = std::max(biased, 1) - kF128.bias;
  const int binade = std::max(exponent, grid.min_exponent);
  const int dropped = kQuadMantissaBits + 1 - grid.digits + binade - exponent;
  if (dropped > kQuadMantissaBits + 1) return 0;

  U128 steps = significand >> dropped;
  if (dropped > 0) {
    const U128 rest = significand & low_bits(dropped);
    const U128 half = U128{1} << (dropped - 1);
    if (rest > half || (rest == half && (steps & 1) != 0)) ++steps;
  }
  return (static_cast<U128>(binade - grid.min_exponent) << (grid.digits - 1)) + steps;
}

}  // namespace assay
