#pragma once

#include <random>

#include "core/derived_array.hpp"
#include "fingerprint/builder.hpp"
#include "fingerprint/words.hpp"

namespace assay::fingerprint {

/// Numbers of any usual type. Floats have any bits, or lie around a size that may be extreme, with a few that
/// are special.
struct RandomNumbers {
  RandomNumbers(std::mt19937_64& random, std::size_t count)
      : type(data_type_of(kTypes[random() % kTypes.size()])), bytes(count * type.size) {
    const NumberFormat& format = type.number;
    const std::uint64_t exponents = std::uint64_t{1} << format.exponent_bits;
    const std::uint64_t highest = random() % 4 == 0 ? 1 : random() % exponents;
    const std::uint64_t spread = random() % 3 == 0 ? 3 : 90;  // Values that are close need fewer digits.
    const bool any_bits = !format.is_float() || random() % 4 == 0;
    const std::uint64_t sign = std::uint64_t{1} << format.sign_bit;
    const std::uint64_t infinity = (exponents - 1) << format.first_exponent_bit;
    for (std::size_t at = 0; at < bytes.size(); at += format.size) {
      std::uint64_t bits = random();
      if (!any_bits)
        bits = (bits & ~infinity) | (highest - std::min(highest, random() % spread)) << format.bits;
      if (random() % 700 == 0)
        bits = std::array{bits & sign, (bits & sign) | infinity, bits | infinity}[random() % 3];
      std::memcpy(&bytes[at], &bits, format.size);
    }
  }

  static constexpr std::array kTypes{ElementType::F64, ElementType::F64,        ElementType::F32,
                                     ElementType::F16, ElementType::BF16,       ElementType::ComplexF32,
                                     ElementType::I8,  ElementType::ComplexF64, ElementType::U16,
                                     ElementType::I64, ElementType::U64};
  DataType type;
  std::vector<std::byte> bytes;
};

inline FingerprintBuilder gathered(const Array& block, const Shape& origin, const Shape& shape) {
  ThreadPool workers(1);
  FingerprintBuilder builder({block.info().type, shape});
  builder.add(block, whole(block.info().shape), origin, {workers, 1 << 24});
  return builder;
}

}  // namespace assay::fingerprint
