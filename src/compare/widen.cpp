#include "compare/widen.hpp"

#include <bit>

#include "compare/simd_targets.hpp"

// The compiler vectorises these loops for each instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "compare/widen.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace assay::simd::HWY_NAMESPACE {
namespace {

template <class Stored, class Convert>
void convert_each(const std::byte* numbers, std::size_t step, std::size_t count, double* __restrict out,
                  Convert convert) {
  if (step == 1) {
    for (std::size_t i = 0; i < count; ++i) out[i] = convert(load<Stored>(numbers + i * sizeof(Stored)));
  } else {
    for (std::size_t i = 0; i < count; ++i) out[i] = convert(load<Stored>(numbers + 2 * i * sizeof(Stored)));
  }
}

template <class Stored>
bool widen_if(bool matches, const std::byte* numbers, std::size_t step, std::size_t count, double* out) {
  if (matches)
    convert_each<Stored>(numbers, step, count, out, [](Stored value) { return static_cast<double>(value); });
  return matches;
}

template <class... Stored>
bool widen_integers(const NumberFormat& format, const std::byte* numbers, std::size_t step, std::size_t count,
                    double* out) {
  return (widen_if<Stored>(format == integer_format(std::is_signed_v<Stored>, sizeof(Stored)), numbers, step,
                           count, out) ||
          ...);
}

HWY_INLINE double from_f16(std::uint16_t stored) {
  const std::uint32_t bits = stored;
  const float scaled = std::bit_cast<float>((bits & 0x7fffU) << 13) * 0x1p112F;
  const std::uint32_t special = (bits & 0x7c00U) == 0x7c00U ? 0x7f800000U : 0;
  return std::bit_cast<float>(std::bit_cast<std::uint32_t>(scaled) | special | (bits & 0x8000U) << 16);
}

}  // namespace

void widen_here(const NumberFormat& format, const std::byte* numbers, std::size_t step, std::size_t count,
                double* out) {
  if (widen_if<float>(format == kF32, numbers, step, count, out) ||
      widen_if<double>(format == kF64, numbers, step, count, out) ||
      widen_if<long double>(format == kLongDouble, numbers, step, count, out) ||
      widen_integers<std::int8_t, std::uint8_t, std::int16_t, std::uint16_t, std::int32_t, std::uint32_t,
                     std::int64_t, std::uint64_t>(format, numbers, step, count, out))
    return;
  if (format == kF16)
    return convert_each<std::uint16_t>(numbers, step, count, out,
                                       [](std::uint16_t bits) HWY_ATTR { return from_f16(bits); });
  if (format == kBF16) {
    return convert_each<std::uint16_t>(numbers, step, count, out, [](std::uint16_t bits) {
      return std::bit_cast<float>(std::uint32_t{bits} << 16);
    });
  }
  if (format.is_float() && format.size == 1) {
    return convert_each<std::uint8_t>(numbers, step, count, out,
                                      [&table = values_of_bytes(format)](auto byte) { return table[byte]; });
  }
  for (std::size_t i = 0; i < count; ++i)
    out[i] = static_cast<double>(decode_real(format, numbers + i * step * format.size));
}

}  // namespace assay::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace assay::simd {

HWY_EXPORT(widen_here);

void widen(const NumberFormat& format, const std::byte* numbers, std::size_t step, std::size_t count,
           double* out) {
  HWY_DYNAMIC_DISPATCH(widen_here)(format, numbers, step, count, out);
}

}  // namespace assay::simd
#endif
