#pragma once

// Describes integer and floating-point formats bit by bit, and decodes them exactly, so that formats which
// the machine lacks can be compared too.

#include <array>
#include <bit>
#include <cfloat>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string>

namespace assay {

static_assert(std::endian::native == std::endian::little, "Assay runs on little-endian machines");

__extension__ using U128 = unsigned __int128;

/// IEEE binary128. It holds every floating-point value and 64-bit integer that Assay reads, exactly.
#if LDBL_MANT_DIG == 113
using Quad = long double;
#else
using Quad = __float128;
#endif

/// value * 2^exponent, for exponents up to twice the range of `Quad`.
[[nodiscard]] Quad times_power_of_two(Quad value, int exponent);

/// As `strtod`.
[[nodiscard]] Quad parse_quad(const char* text);

/// Reads a value that may be misaligned.
template <class T>
[[nodiscard]] T load(const std::byte* bytes) {
  T value;
  std::memcpy(static_cast<void*>(&value), bytes, sizeof value);
  return value;
}

/// The values of a floating-point format, apart from how its bits are laid out.
struct FloatGrid {
  /// Significant bits, the leading one included.
  int digits = 0;
  /// The smallest normal value is 2^min_exponent.
  int min_exponent = 0;

  bool operator==(const FloatGrid&) const = default;
};

/// How the bits of one integer or floating-point number are laid out, once in little-endian order.
struct NumberFormat {
  enum class Kind : std::uint8_t { Signed, Unsigned, Float };
  /// What a float's highest exponent means: IEEE's infinities and NaNs, one NaN, or ordinary values. The last
  /// has ordinary values there too, and a NaN in place of -0.
  enum class Specials : std::uint8_t { Ieee, NanOnly, None, NanForNegativeZero };

  Kind kind = Kind::Unsigned;
  /// Bytes, at most 16.
  std::uint8_t size = 1;
  /// An integer's significant bits, or a float's mantissa.
  std::uint8_t first_bit = 0;
  std::uint8_t bits = 8;
  std::uint8_t first_exponent_bit = 0;
  std::uint8_t exponent_bits = 0;
  std::uint8_t sign_bit = 0;
  bool stores_leading_one = false;
  Specials specials = Specials::Ieee;
  int bias = 0;

  bool operator==(const NumberFormat&) const = default;

  [[nodiscard]] constexpr bool is_float() const { return kind == Kind::Float; }
  [[nodiscard]] constexpr FloatGrid grid() const { return {stores_leading_one ? bits : bits + 1, 1 - bias}; }
  /// Whether a double holds each of its values.
  [[nodiscard]] bool fits_double() const;
  /// Such as "i32" or "f64". Formats of one name hold the same values, whatever their padding.
  [[nodiscard]] std::string name() const;
};

[[nodiscard]] constexpr NumberFormat integer_format(bool is_signed, std::size_t size) {
  return {.kind = is_signed ? NumberFormat::Kind::Signed : NumberFormat::Kind::Unsigned,
          .size = static_cast<std::uint8_t>(size),
          .bits = static_cast<std::uint8_t>(8 * size)};
}

[[nodiscard]] constexpr NumberFormat float_format(std::uint8_t size, std::uint8_t exponent_bits,
                                                  std::uint8_t mantissa_bits,
                                                  bool stores_leading_one = false) {
  return {.kind = NumberFormat::Kind::Float,
          .size = size,
          .bits = mantissa_bits,
          .first_exponent_bit = mantissa_bits,
          .exponent_bits = exponent_bits,
          .sign_bit = static_cast<std::uint8_t>(mantissa_bits + exponent_bits),
          .stores_leading_one = stores_leading_one,
          .bias = (1 << (exponent_bits - 1)) - 1};
}

/// The formats of one byte. One that has no negative zero also has a bias that is greater by one.
[[nodiscard]] constexpr NumberFormat float8_format(std::uint8_t exponent_bits,
                                                   NumberFormat::Specials specials) {
  NumberFormat format = float_format(1, exponent_bits, static_cast<std::uint8_t>(7 - exponent_bits));
  format.specials = specials;
  if (specials == NumberFormat::Specials::NanForNegativeZero) ++format.bias;
  return format;
}

inline constexpr NumberFormat kF8E5M2 = float8_format(5, NumberFormat::Specials::Ieee);
inline constexpr NumberFormat kF8E4M3 = float8_format(4, NumberFormat::Specials::NanOnly);
inline constexpr NumberFormat kF8E5M2Fnuz = float8_format(5, NumberFormat::Specials::NanForNegativeZero);
inline constexpr NumberFormat kF8E4M3Fnuz = float8_format(4, NumberFormat::Specials::NanForNegativeZero);
inline constexpr NumberFormat kF16 = float_format(2, 5, 10);
inline constexpr NumberFormat kBF16 = float_format(2, 8, 7);
inline constexpr NumberFormat kF32 = float_format(4, 8, 23);
inline constexpr NumberFormat kF64 = float_format(8, 11, 52);
inline constexpr NumberFormat kF80 = float_format(16, 15, 64, /*stores_leading_one=*/true);
inline constexpr NumberFormat kF128 = float_format(16, 15, 112);
inline constexpr NumberFormat kLongDouble = LDBL_MANT_DIG == 64 ? kF80 : kF128;
static_assert(kLongDouble.grid().digits == LDBL_MANT_DIG && kLongDouble.size == sizeof(long double));

/// An integer of up to 128 bits, signed or not.
struct WideInteger {
  U128 magnitude = 0;
  bool negative = false;

  auto operator<=>(const WideInteger&) const = default;
};

/// These take the number's bytes in little-endian order.
[[nodiscard]] WideInteger decode_integer(const NumberFormat& format, const std::byte* bytes);
/// Exact for everything but integers of more than 113 bits.
[[nodiscard]] Quad decode_real(const NumberFormat& format, const std::byte* bytes);
/// What each byte stands for in a float format of one byte.
[[nodiscard]] const std::array<double, 256>& values_of_bytes(const NumberFormat& format);
/// A float's sign, exponent and mantissa side by side, without its padding.
[[nodiscard]] U128 significant_bits(const NumberFormat& format, const std::byte* bytes);

/// How many steps of `grid` lead from 0 to the grid value nearest to the finite |value|.
/// The grid goes on past its format's largest value, so a huge value is far from that one.
[[nodiscard]] U128 steps_from_zero(Quad value, FloatGrid grid);

}  // namespace assay
