// How each kind of number becomes lanes of errors, magnitudes and ULPs for the fused pass.
// Highway includes this once for each instruction set, so the guard toggles.
#if defined(ASSAY_SIMD_LANES_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef ASSAY_SIMD_LANES_INL
#undef ASSAY_SIMD_LANES_INL
#else
#define ASSAY_SIMD_LANES_INL
#endif

#include <hwy/highway.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "compare/kernel.hpp"

HWY_BEFORE_NAMESPACE();
namespace assay::simd::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

using DoubleTag = hn::ScalableTag<double>;
using SignedTag = hn::RebindToSigned<DoubleTag>;
using UnsignedTag = hn::RebindToUnsigned<DoubleTag>;
using Doubles = hn::Vec<DoubleTag>;
using Signeds = hn::Vec<SignedTag>;
using Unsigneds = hn::Vec<UnsignedTag>;
using Mask = hn::Mask<DoubleTag>;

inline constexpr std::size_t kLanes = hn::MaxLanes(DoubleTag());
/// Elements between two horizontal reductions. Both sides of a tile fit the first-level cache.
inline constexpr std::size_t kTile = 1024;
inline constexpr double kInfinity = std::numeric_limits<double>::infinity();

HWY_INLINE Doubles all(double value) { return hn::Set(DoubleTag(), value); }
HWY_INLINE Doubles zeros() { return hn::Zero(DoubleTag()); }
HWY_INLINE Mask no_lanes() { return hn::FirstN(DoubleTag(), 0); }
HWY_INLINE Signeds bits_of(Doubles values) { return hn::BitCast(SignedTag(), values); }
HWY_INLINE Unsigneds zero_unless(Mask mask, Unsigneds values) {
  return hn::IfThenElseZero(hn::RebindMask(UnsignedTag(), mask), values);
}
template <class Vector>
HWY_INLINE Vector distance(Vector first, Vector second) {
  return hn::Sub(hn::Max(first, second), hn::Min(first, second));
}

/// Exact below 2^52.
HWY_INLINE Doubles small_to_double(Unsigneds values) {
  const Doubles shift = all(0x1p52);
  return hn::Sub(hn::Or(hn::BitCast(DoubleTag(), values), shift), shift);
}

/// Rounds once, as a cast does.
HWY_INLINE Doubles to_double(Unsigneds values) {
  const Doubles high = small_to_double(hn::ShiftRight<32>(values));
  const Doubles low = small_to_double(hn::And(values, hn::Set(UnsignedTag(), 0xFFFFFFFFU)));
  return hn::Add(hn::Mul(high, all(0x1p32)), low);
}

/// Lanes that are not finite count as a pair of zeros.
struct Measure {
  Doubles error;
  Doubles magnitude;
  Unsigneds ulps;
};

/// What the rare lanes that are not finite add up to.
struct NonFinite {
  Doubles largest_reference = zeros();
  std::size_t mismatches = 0;
  bool forbid_nan = false;
  /// Finite values overflowed, which the plain kernel handles.
  bool overflowed = false;

  [[nodiscard]] HWY_INLINE Mask mismatched(Doubles reference, Doubles candidate) const {
    const Mask finite = hn::And(hn::IsFinite(reference), hn::IsFinite(candidate));
    const Mask nans = forbid_nan ? no_lanes() : hn::And(hn::IsNaN(reference), hn::IsNaN(candidate));
    return hn::Not(hn::Or(hn::Or(finite, nans), hn::Eq(reference, candidate)));
  }

  HWY_INLINE void note(Mask mismatched, Doubles finite_reference, Doubles error) {
    mismatches += hn::CountTrue(DoubleTag(), mismatched);
    largest_reference = hn::Max(largest_reference, finite_reference);
    overflowed |= !hn::AllTrue(DoubleTag(), hn::And(hn::IsFinite(error), hn::IsFinite(finite_reference)));
  }
};

/// Maps sign and magnitude to a signed count of steps from zero.
template <class Vector>
HWY_INLINE Vector signed_steps(Vector bits, Vector steps) {
  const Vector sign = hn::BroadcastSignBit(bits);
  return hn::Sub(hn::Xor(steps, sign), sign);
}

// Each way of counting ULPs has a second, cheaper form for values that do not have opposite signs.
struct DoubleUlps {
  static HWY_INLINE Unsigneds same_sign(Doubles reference, Doubles candidate) {
    return hn::BitCast(UnsignedTag(),
                       hn::Abs(hn::Sub(bits_of(hn::Abs(reference)), bits_of(hn::Abs(candidate)))));
  }
  HWY_INLINE Unsigneds operator()(Doubles reference, Doubles candidate) const {
    return hn::BitCast(UnsignedTag(),
                       distance(signed_steps(bits_of(reference), bits_of(hn::Abs(reference))),
                                signed_steps(bits_of(candidate), bits_of(hn::Abs(candidate)))));
  }
};

/// For integers of up to 32 bits, which doubles hold and subtract exactly.
struct IntegerUlps {
  [[nodiscard]] HWY_INLINE Unsigneds same_sign(Doubles reference, Doubles candidate) const {
    return (*this)(reference, candidate);
  }
  HWY_INLINE Unsigneds operator()(Doubles reference, Doubles candidate) const {
    const Doubles shift = all(0x1p52);
    return hn::BitCast(UnsignedTag(), hn::Xor(hn::Add(hn::Abs(hn::Sub(candidate, reference)), shift), shift));
  }
};

/// `steps_from_zero` on a grid that is coarser than double's.
class NarrowUlps {
 public:
  explicit NarrowUlps(FloatGrid grid)
      : dropped_(DBL_MANT_DIG - grid.digits),
        first_binade_(static_cast<std::int64_t>(grid.min_exponent + kF64.bias - 1) << (grid.digits - 1)),
        smallest_normal_(std::ldexp(1.0, grid.min_exponent)),
        rounder_(std::ldexp(1.0, grid.min_exponent + dropped_)) {}

  HWY_INLINE Unsigneds operator()(Doubles reference, Doubles candidate) const {
    return hn::BitCast(UnsignedTag(), hn::Abs(hn::Sub(signed_steps(bits_of(reference), steps(reference)),
                                                      signed_steps(bits_of(candidate), steps(candidate)))));
  }

  [[nodiscard]] HWY_INLINE Unsigneds same_sign(Doubles reference, Doubles candidate) const {
    return hn::BitCast(UnsignedTag(), hn::Abs(hn::Sub(steps(reference), steps(candidate))));
  }

 private:
  [[nodiscard]] HWY_INLINE Signeds steps(Doubles value) const {
    const UnsignedTag tag;
    const Doubles size = hn::Abs(value);
    const Unsigneds bits = hn::BitCast(tag, size);
    const Unsigneds odd = hn::And(hn::ShiftRightSame(bits, dropped_), hn::Set(tag, 1));
    const Unsigneds to_even = hn::Add(odd, hn::Set(tag, (std::uint64_t{1} << (dropped_ - 1)) - 1));
    const Signeds rounded = hn::BitCast(SignedTag(), hn::ShiftRightSame(hn::Add(bits, to_even), dropped_));
    const Signeds normal = hn::Sub(rounded, hn::Set(SignedTag(), first_binade_));
    const Signeds subnormal = hn::Sub(bits_of(hn::Add(size, all(rounder_))), bits_of(all(rounder_)));
    const auto is_subnormal = hn::RebindMask(SignedTag(), hn::Lt(size, all(smallest_normal_)));
    return hn::IfThenElse(is_subnormal, subnormal, normal);
  }

  int dropped_;
  std::int64_t first_binade_;
  double smallest_normal_;
  /// Adding it rounds a subnormal value to the grid.
  double rounder_;
};

/// Reads floats where they lie, and counts their ULPs in 32-bit lanes.
struct FloatUlps {};

// Each kind of lanes has `measure`, for any values, and `measure_close`, which has no branches and is right
// only for finite values whose error is 0 or below their magnitude.
template <class Number, class Ulps>
struct RealLanes {
  using Lane = Number;
  static constexpr std::size_t kParts = 1;

  Ulps ulps;

  static HWY_INLINE Doubles values(const Lane* side) {
    if constexpr (std::is_same_v<Lane, float>) {
      return hn::PromoteTo(DoubleTag(), hn::LoadU(hn::Rebind<float, DoubleTag>(), side));
    } else {
      return hn::LoadU(DoubleTag(), side);
    }
  }

  static HWY_INLINE Doubles magnitude(const Lane* side) { return hn::Abs(values(side)); }

  HWY_INLINE Measure measure_close(const Lane* references, const Lane* candidates) const {
    const Doubles reference = values(references);
    const Doubles candidate = values(candidates);
    Measure result{hn::Abs(hn::Sub(candidate, reference)), hn::Abs(reference), {}};
    if constexpr (std::is_same_v<Ulps, FloatUlps>) {
      result.ulps = widened(hn::Abs(hn::Sub(float_steps(references), float_steps(candidates))));
    } else {
      result.ulps = ulps.same_sign(reference, candidate);
    }
    return result;
  }

  HWY_INLINE Measure measure(const Lane* references, const Lane* candidates, NonFinite& nonfinite,
                             Mask& mismatched) const {
    const Doubles reference = values(references);
    const Doubles candidate = values(candidates);
    Measure result{hn::Abs(hn::Sub(candidate, reference)), hn::Abs(reference), {}};
    if constexpr (std::is_same_v<Ulps, FloatUlps>) {
      result.ulps = widened(distance(signed_float_steps(references), signed_float_steps(candidates)));
    } else {
      result.ulps = ulps(reference, candidate);
    }
    if (HWY_LIKELY(hn::AllTrue(DoubleTag(), hn::Lt(result.error, all(kInfinity))))) return result;

    const Mask finite = hn::And(hn::IsFinite(reference), hn::IsFinite(candidate));
    result.error = hn::IfThenElseZero(finite, result.error);
    mismatched = nonfinite.mismatched(reference, candidate);
    nonfinite.note(mismatched, hn::IfThenElseZero(hn::IsFinite(reference), result.magnitude), result.error);
    return {result.error, hn::IfThenElseZero(finite, result.magnitude), zero_unless(finite, result.ulps)};
  }

 private:
  using FloatTag = hn::Rebind<float, DoubleTag>;
  using StepTag = hn::RebindToSigned<FloatTag>;

  static HWY_INLINE hn::Vec<StepTag> float_steps(const float* side) {
    return hn::BitCast(StepTag(), hn::Abs(hn::LoadU(FloatTag(), side)));
  }

  static HWY_INLINE hn::Vec<StepTag> signed_float_steps(const float* side) {
    return signed_steps(hn::BitCast(StepTag(), hn::LoadU(FloatTag(), side)), float_steps(side));
  }

  static HWY_INLINE Unsigneds widened(hn::Vec<StepTag> steps) {
    return hn::PromoteTo(UnsignedTag(), hn::BitCast(hn::RebindToUnsigned<FloatTag>(), steps));
  }
};

template <class Ulps>
struct ComplexLanes {
  using Lane = double;
  static constexpr std::size_t kParts = 2;

  Ulps ulps;

  static HWY_INLINE Doubles magnitude(const Lane* side) { return modulus(parts(side)); }

  HWY_INLINE Measure measure_close(const Lane* references, const Lane* candidates) const {
    return measure_parts(parts(references), parts(candidates));
  }

  HWY_INLINE Measure measure(const Lane* references, const Lane* candidates, NonFinite& nonfinite,
                             Mask& mismatched) const {
    const Parts reference = parts(references);
    const Parts candidate = parts(candidates);
    const Measure result = measure_parts(reference, candidate);
    if (HWY_LIKELY(
            hn::AllTrue(DoubleTag(), hn::Lt(hn::Add(result.error, result.magnitude), all(kInfinity))))) {
      return result;
    }
    mismatched = hn::Or(nonfinite.mismatched(reference.real, candidate.real),
                        nonfinite.mismatched(reference.imaginary, candidate.imaginary));
    const Measure finite =
        measure_parts(finite_parts(reference, mismatched), finite_parts(candidate, mismatched));
    nonfinite.note(mismatched, modulus(finite_parts(reference, no_lanes())), finite.error);
    return finite;
  }

 private:
  struct Parts {
    Doubles real;
    Doubles imaginary;
  };

  static HWY_INLINE Parts parts(const Lane* side) {
    Parts result{};
    hn::LoadInterleaved2(DoubleTag(), side, result.real, result.imaginary);
    return result;
  }

  static HWY_INLINE Parts finite_parts(Parts value, Mask dropped) {
    return {hn::IfThenElseZero(hn::AndNot(dropped, hn::IsFinite(value.real)), value.real),
            hn::IfThenElseZero(hn::AndNot(dropped, hn::IsFinite(value.imaginary)), value.imaginary)};
  }

  static HWY_INLINE Doubles modulus(Parts value) {
    const Doubles larger = hn::Max(hn::Abs(value.real), hn::Abs(value.imaginary));
    const Mask huge = hn::Gt(larger, all(kModulusRange));
    const Mask tiny = hn::Lt(larger, all(1 / kModulusRange));
    const Doubles up = all(kModulusShift);
    const Doubles down = all(1 / kModulusShift);
    const Doubles scale = hn::IfThenElse(huge, down, hn::IfThenElse(tiny, up, all(1)));
    const Doubles real = hn::Mul(value.real, scale);
    const Doubles imaginary = hn::Mul(value.imaginary, scale);
    const Doubles root = hn::Sqrt(hn::Add(hn::Mul(real, real), hn::Mul(imaginary, imaginary)));
    return hn::Mul(root, hn::IfThenElse(huge, up, hn::IfThenElse(tiny, down, all(1))));
  }

  [[nodiscard]] HWY_INLINE Measure measure_parts(Parts reference, Parts candidate) const {
    return {
        modulus({hn::Sub(candidate.real, reference.real), hn::Sub(candidate.imaginary, reference.imaginary)}),
        modulus(reference),
        hn::Max(ulps(reference.real, candidate.real), ulps(reference.imaginary, candidate.imaginary))};
  }
};

/// Subtracts as integers. The error is exact below 2^53, and larger ones go to the plain kernel.
template <class Integer>
struct WideIntegerLanes {
  using Lane = Integer;
  static constexpr std::size_t kParts = 1;

  static HWY_INLINE auto values(const Lane* side) { return hn::LoadU(hn::Rebind<Lane, DoubleTag>(), side); }

  static HWY_INLINE Doubles magnitude(const Lane* side) {
    return to_double(
        hn::BitCast(UnsignedTag(), distance(values(side), hn::Zero(hn::Rebind<Lane, DoubleTag>()))));
  }

  HWY_INLINE Measure measure(const Lane* references, const Lane* candidates, NonFinite& /*nonfinite*/,
                             Mask& /*mismatched*/) const {
    return measure_close(references, candidates);
  }

  HWY_INLINE Measure measure_close(const Lane* references, const Lane* candidates) const {
    const Unsigneds apart = hn::BitCast(UnsignedTag(), distance(values(references), values(candidates)));
    return {to_double(apart), magnitude(references), apart};
  }
};

/// Highway's own conversion turns infinities and NaNs into numbers on older instruction sets.
HWY_INLINE float half_to_float(std::uint32_t half) {
  const std::uint32_t size = half & 0x7FFFU;
  const auto subnormal =
      std::bit_cast<std::uint32_t>(static_cast<float>(static_cast<std::int32_t>(size)) * 0x1p-24F);
  const std::uint32_t normal = (size << 13) + (size >= 0x7C00U ? 224U << 23 : 112U << 23);
  const std::uint32_t is_subnormal = size < 0x400U ? ~0U : 0U;
  return std::bit_cast<float>((half & 0x8000U) << 16 | (subnormal & is_subnormal) | (normal & ~is_subnormal));
}

/// One side's tile as `Lane`s, padded with zeros to whole vectors: in place if it can be, else converted.
template <class Lane, std::size_t kParts>
class TileBuffer {
 public:
  HWY_NOINLINE const Lane* fill(const Numbers& side, std::size_t count) {
    const NumberFormat& format = side.format;
    if (format.size == sizeof(Lane) && format.is_float() == std::is_floating_point_v<Lane> &&
        count % kLanes == 0) {
      return reinterpret_cast<const Lane*>(side.data);
    }
    convert(format, side.data, count * kParts);
    std::fill(lanes_.begin() + count * kParts, lanes_.begin() + hwy::RoundUpTo(count, kLanes) * kParts,
              Lane{0});
    return lanes_.data();
  }

 private:
  /// These loops are simple enough for the compiler to vectorise for the current instruction set.
  template <class Stored, class Decode = std::identity>
  void convert_each(const std::byte* HWY_RESTRICT data, std::size_t count, Decode decode = {}) {
    Lane* HWY_RESTRICT lanes = lanes_.data();
    for (std::size_t i = 0; i < count; ++i)
      lanes[i] = static_cast<Lane>(decode(load<Stored>(data + i * sizeof(Stored))));
  }

  template <class Signed>
  void convert_integers(const NumberFormat& format, const std::byte* data, std::size_t count) {
    if (format.kind == NumberFormat::Kind::Signed) return convert_each<Signed>(data, count);
    convert_each<std::make_unsigned_t<Signed>>(data, count);
  }

  HWY_NOINLINE void convert(const NumberFormat& format, const std::byte* data, std::size_t count) {
    if constexpr (std::is_floating_point_v<Lane>) {
      if (format == kF64) return convert_each<double>(data, count);
      if (format == kF32) return convert_each<float>(data, count);
      if (format == kF16)
        return convert_each<std::uint16_t>(data, count,
                                           [](std::uint32_t half) HWY_ATTR { return half_to_float(half); });
      if (format.is_float() && format.size == 1) {
        const std::array<double, 256>& values = values_of_bytes(format);
        return convert_each<std::uint8_t>(data, count,
                                          [&](std::uint8_t byte) HWY_ATTR { return values[byte]; });
      }
      if (format == kBF16) {
        return convert_each<std::uint16_t>(
            data, count, [](std::uint32_t top) HWY_ATTR { return std::bit_cast<float>(top << 16); });
      }
    }
    switch (format.size) {
      case 1: return convert_integers<std::int8_t>(format, data, count);
      case 2: return convert_integers<std::int16_t>(format, data, count);
      case 4: return convert_integers<std::int32_t>(format, data, count);
      default: return convert_integers<std::int64_t>(format, data, count);
    }
  }

  alignas(64) std::array<Lane, kTile * kParts> lanes_;
};

}  // namespace assay::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
