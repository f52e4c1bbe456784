#include "findings/lanes.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "compare/simd_targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "findings/lanes.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace assay::findings::lanes::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

using Reals = hn::CappedTag<double, 8>;
using Words = hn::RebindToUnsigned<Reals>;
using Vector = hn::Vec<Reals>;

constexpr std::size_t kLanes = hn::MaxLanes(Reals());
constexpr double kInfinity = std::numeric_limits<double>::infinity();

HWY_INLINE Vector at(const double* values, std::size_t i) { return hn::LoadU(Reals(), values + i); }
HWY_INLINE Vector all(double value) { return hn::Set(Reals(), value); }
HWY_INLINE auto is_number(Vector values) { return hn::Eq(values, values); }
HWY_INLINE Vector modulus(Vector real, Vector imaginary) {
  return hn::Sqrt(hn::Add(hn::Mul(real, real), hn::Mul(imaginary, imaginary)));
}

template <class Make>
HWY_INLINE void fill(std::size_t count, double* out, Make make) {
  for (std::size_t i = 0; i < count; i += kLanes) hn::StoreU(make(i), Reals(), out + i);
}

template <class Test>
HWY_INLINE CellFlags flags(std::size_t count, Test test) {
  CellFlags bits;
  for (std::size_t word = 0; word < count / 64; ++word) {
    std::uint64_t gathered = 0;
    HWY_UNROLL(8)
    for (std::size_t i = 0; i < 64; i += kLanes) {
      std::array<std::uint8_t, 8> bytes{};
      hn::StoreMaskBits(Reals(), test(64 * word + i), bytes.data());
      gathered |= std::uint64_t{bytes[0]} << i;
    }
    bits.words[word] = gathered;
  }
  return bits;
}

HWY_INLINE std::uint64_t mixed(std::uint64_t bits) {
  constexpr std::uint64_t kLow = 0xffffffff;
  const std::uint64_t spread = ((bits ^ bits >> 32) & kLow) * 0x9e3779b1U + (bits ^ 0x632be59bd9b4e019U);
  return ((spread ^ spread >> 32) & kLow) * (spread >> 32) ^ spread;
}

}  // namespace

void residuals_here(NumberParts first, NumberParts second, Number factor, Number offset, std::size_t count,
                    double* out) {
  const auto miss = [&](const double* from, const double* to, double added, std::size_t i) HWY_ATTR {
    return hn::Sub(at(to, i), hn::Add(hn::Mul(all(factor.real()), at(from, i)), all(added)));
  };
  if (first.imaginary == nullptr) {
    return fill(count, out, [&](std::size_t i) HWY_ATTR {
      const Vector size = hn::Abs(miss(first.real, second.real, offset.real(), i));
      return hn::IfThenElseZero(is_number(size), size);
    });
  }
  const Vector turn = all(factor.imag());
  fill(count, out, [&](std::size_t i) HWY_ATTR {
    const Vector size = modulus(
        hn::Add(miss(first.real, second.real, offset.real(), i), hn::Mul(turn, at(first.imaginary, i))),
        hn::Sub(miss(first.imaginary, second.imaginary, offset.imag(), i), hn::Mul(turn, at(first.real, i))));
    return hn::IfThenElseZero(is_number(size), size);
  });
}

CellFlags above_here(const double* values, Slack bound, const double* magnitudes, std::size_t count) {
  const Vector floor = all(bound.floor);
  const Vector slope = all(bound.slope);
  if (bound.slope == 0)
    return flags(count, [&](std::size_t i) HWY_ATTR { return hn::Gt(at(values, i), floor); });
  return flags(count, [&](std::size_t i) HWY_ATTR {
    return hn::Gt(at(values, i), hn::Add(floor, hn::Mul(slope, at(magnitudes, i))));
  });
}

CellFlags zeros_here(const double* values, std::size_t count) {
  return flags(count, [&](std::size_t i) HWY_ATTR { return hn::Eq(at(values, i), all(0)); });
}

CellFlags coarse_here(const double* values, int digits, std::size_t count) {
  const auto dropped = hn::Set(Words(), (std::uint64_t{1} << (53 - digits)) - 1);
  return flags(count, [&](std::size_t i) HWY_ATTR {
    return hn::RebindMask(Reals(),
                          hn::Eq(hn::And(hn::BitCast(Words(), at(values, i)), dropped), hn::Zero(Words())));
  });
}

CellFlags finite_here(const double* values, std::size_t count) {
  return flags(count, [&](std::size_t i) HWY_ATTR { return hn::Lt(hn::Abs(at(values, i)), all(kInfinity)); });
}

double largest_here(const double* values, const CellFlags& chosen) {
  Vector even = all(0);
  Vector odd = all(0);
  for (std::size_t word = 0; word < chosen.words.size(); ++word) {
    if (chosen.words[word] == 0) continue;
    // The instruction sets differ in the cost of a mask, and most words need none.
    if (chosen.words[word] == ~std::uint64_t{0}) {
      HWY_UNROLL(8)
      for (std::size_t i = 0; i < 64; i += kLanes)
        even = std::exchange(odd, hn::Max(even, at(values, 64 * word + i)));
      continue;
    }
    HWY_UNROLL(8)
    for (std::size_t i = 0; i < 64; i += kLanes) {
      const std::uint64_t flags = chosen.words[word] >> i;
      const auto mask = hn::LoadMaskBits(Reals(), reinterpret_cast<const std::uint8_t*>(&flags));
      even = std::exchange(odd, hn::Max(even, hn::IfThenElseZero(mask, at(values, 64 * word + i))));
    }
  }
  return hn::GetLane(hn::MaxOfLanes(Reals(), hn::Max(even, odd)));
}

std::uint64_t hash_here(NumberParts values, std::size_t count) {
  const auto bits = [](double value) { return std::bit_cast<std::uint64_t>(value + 0.0); };
  std::uint64_t sum = 0;
  if (values.imaginary == nullptr) {
    for (std::size_t i = 0; i < count; ++i) sum += mixed(bits(values.real[i]));
  } else {
    for (std::size_t i = 0; i < count; ++i)
      sum += mixed(mixed(bits(values.real[i])) + bits(values.imaginary[i]));
  }
  return sum;
}

std::uint64_t count_here(const CellFlags& bits) {
  std::uint64_t count = 0;
  for (const std::uint64_t word : bits.words) count += hwy::PopCount(word);
  return count;
}

}  // namespace assay::findings::lanes::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace assay::findings::lanes {

HWY_EXPORT(residuals_here);
HWY_EXPORT(above_here);
HWY_EXPORT(zeros_here);
HWY_EXPORT(coarse_here);
HWY_EXPORT(finite_here);
HWY_EXPORT(largest_here);
HWY_EXPORT(hash_here);
HWY_EXPORT(count_here);

void residuals(NumberParts first, NumberParts second, Number factor, Number offset, std::size_t count,
               double* out) {
  HWY_DYNAMIC_DISPATCH(residuals_here)(first, second, factor, offset, count, out);
}

CellFlags above(const double* values, Slack bound, const double* magnitudes, std::size_t count) {
  return HWY_DYNAMIC_DISPATCH(above_here)(values, bound, magnitudes, count);
}

CellFlags above(const double* values, double bound, std::size_t count) {
  return above(values, {bound, 0}, values, count);
}

CellFlags zeros(NumberParts values, std::size_t count) {
  const auto of = [&](const double* part) { return HWY_DYNAMIC_DISPATCH(zeros_here)(part, count); };
  return values.imaginary == nullptr ? of(values.real) : of(values.real) & of(values.imaginary);
}

CellFlags coarse(NumberParts values, int digits, std::size_t count) {
  const auto of = [&](const double* part) { return HWY_DYNAMIC_DISPATCH(coarse_here)(part, digits, count); };
  return values.imaginary == nullptr ? of(values.real) : of(values.real) & of(values.imaginary);
}

CellFlags finite(NumberParts values, std::size_t count) {
  const auto of = [&](const double* part) { return HWY_DYNAMIC_DISPATCH(finite_here)(part, count); };
  return values.imaginary == nullptr ? of(values.real) : of(values.real) & of(values.imaginary);
}

double largest(const double* values, const CellFlags& chosen) {
  return HWY_DYNAMIC_DISPATCH(largest_here)(values, chosen);
}

std::uint64_t hash(NumberParts values, std::size_t count) {
  return HWY_DYNAMIC_DISPATCH(hash_here)(values, count);
}

namespace {
std::uint64_t count_of(const CellFlags& bits) { return HWY_DYNAMIC_DISPATCH(count_here)(bits); }
}  // namespace

}  // namespace assay::findings::lanes

std::uint64_t assay::findings::CellFlags::count() const { return lanes::count_of(*this); }
#endif
