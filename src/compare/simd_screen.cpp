// The screen of screen.hpp on the host. The pairs that it cannot settle gather in a buffer for the exact
// kernel, whose maxima then widen its bounds.

#include <array>
#include <cstring>
#include <utility>

#include "compare/screen.hpp"
#include "compare/simd_targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "compare/simd_screen.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace assay::simd::HWY_NAMESPACE {

#if HWY_NATIVE_FMA
namespace {

namespace hn = hwy::HWY_NAMESPACE;

/// The first so many pairs set the bounds. A tile's sums are added in its own lanes, so it may not be too
/// long.
constexpr std::size_t kFirstPairs = 256;
constexpr std::size_t kTilePairs = 4096;

/// Loads two vectors' worth of numbers, in any order that is the same for both sides.
template <class Stored, class Tag, class Vector>
HWY_INLINE void load_unit(Tag tag, const std::byte* data, Vector& first, Vector& second) {
  const auto* numbers = reinterpret_cast<const Stored*>(data);
  if constexpr (std::is_same_v<Stored, hwy::bfloat16_t>) {
    const hn::RebindToUnsigned<Tag> words;
    const auto both = hn::LoadU(words, reinterpret_cast<const std::uint32_t*>(data));
    first = hn::BitCast(tag, hn::ShiftLeft<16>(both));
    second = hn::BitCast(tag, hn::And(both, hn::Set(words, 0xFFFF0000U)));
  } else if constexpr (std::is_same_v<Stored, hwy::float16_t>) {
    first = hn::PromoteTo(tag, hn::LoadU(hn::Rebind<Stored, Tag>(), numbers));
    second = hn::PromoteTo(tag, hn::LoadU(hn::Rebind<Stored, Tag>(), numbers + hn::Lanes(tag)));
  } else if constexpr (std::is_integral_v<Stored>) {
    const hn::RebindToSigned<Tag> words;
    first = hn::ConvertTo(tag, hn::PromoteTo(words, hn::LoadU(hn::Rebind<Stored, Tag>(), numbers)));
    second = hn::ConvertTo(
        tag, hn::PromoteTo(words, hn::LoadU(hn::Rebind<Stored, Tag>(), numbers + hn::Lanes(tag))));
  } else {
    first = hn::LoadU(tag, numbers);
    second = hn::LoadU(tag, numbers + hn::Lanes(tag));
  }
}

template <class Tag, class Vector, class Sums>
HWY_INLINE void add_squares(Tag /*tag*/, Vector values, Sums& sums) {
  if constexpr (std::is_same_v<Vector, Sums>) {
    sums = hn::MulAdd(values, values, sums);
  } else {
    const hn::Repartition<double, Tag> wide;
    const auto low = hn::PromoteTo(wide, hn::LowerHalf(hn::Half<Tag>(), values));
    const auto high = hn::PromoteTo(wide, hn::UpperHalf(hn::Half<Tag>(), values));
    sums = hn::MulAdd(low, low, hn::MulAdd(high, high, sums));
  }
}

/// What the settled pairs of a tile add to a summary.
struct Settled {
  double error_squares = 0;
  double reference_squares = 0;
  double largest_reference = 0;
  std::uint64_t max_ulp = 0;
};

template <class Stored, class Sum>
class Screen {
 public:
  Screen(const Numbers& reference, const Numbers& candidate, const Tolerance& tolerance)
      : reference_(reference), candidate_(candidate), tolerance_(tolerance) {}

  HWY_NOINLINE Summary run(std::size_t count) {
    const std::size_t in_units = count - count % kUnit;
    summarize_directly(0, kFirstPairs);
    for (std::size_t first = kFirstPairs, length = 0, backoff = 0; first < in_units; first += length) {
      // Early bounds are tight, so early tiles are short. After a useless screen, the exact kernel takes ever
      // more.
      length = std::min({first, kTilePairs, in_units - first});
      const std::size_t waiting = waiting_units_;
      const Settled tile = tolerance_.has_several_terms() ? screen_tile<true>(first, length)
                                                          : screen_tile<false>(first, length);
      if (2 * (waiting_units_ - waiting) * kUnit <= length && tile.max_ulp <= bounds_.ulps &&
          has_safe_squares<Sum>(tile.largest_reference) && has_safe_squares<Sum>(bounds_.error)) {
        settled_ = {settled_.error_squares + tile.error_squares,
                    settled_.reference_squares + tile.reference_squares,
                    std::max(settled_.largest_reference, tile.largest_reference),
                    std::max(settled_.max_ulp, tile.max_ulp)};
        if (waiting_units_ * kUnit >= kFirstPairs) summarize_waiting();
        backoff = 0;
        continue;
      }
      waiting_units_ = waiting;
      length = std::min(length << 2 * backoff++, in_units - first);
      summarize_directly(first, length);
    }
    summarize_waiting();
    summarize_directly(in_units, count - in_units);
    total_.compared = count;
    total_.max_ulp = std::max(total_.max_ulp, settled_.max_ulp);
    total_.largest_reference = std::max<Quad>(total_.largest_reference, settled_.largest_reference);
    total_.error_squares.add_sum(settled_.error_squares);
    total_.reference_squares.add_sum(settled_.reference_squares);
    return total_;
  }

 private:
  using Real = std::conditional_t<std::is_same_v<Stored, double>, double, float>;
  using Tag = hn::ScalableTag<Real>;
  using Reals = hn::Vec<Tag>;
  using Step = hwy::SignedFromSize<sizeof(Stored)>;

  /// Pairs are settled, or not, so many at a time.
  static constexpr std::size_t kUnit = 2 * hn::MaxLanes(Tag());
  static constexpr std::size_t kUnitBytes = kUnit * sizeof(Stored);
  static constexpr std::size_t kMostWaiting = (kFirstPairs + kTilePairs) / kUnit;

  template <bool kSeveralTerms>
  HWY_NOINLINE Settled screen_tile(std::size_t first, std::size_t length) {
    const Tag tag;
    const hn::RebindToSigned<Tag> sign_tag;
    const hn::ScalableTag<Step> step_tag;
    const hn::ScalableTag<Sum> sum_tag;
    const Reals most = hn::Set(tag, bounds_.error);
    const Reals relative = hn::Set(tag, bounds_.relative);
    const Reals floor = hn::Set(tag, bounds_.floor);
    const Reals rtol = hn::Set(tag, bounds_.rtol);
    Reals largest = hn::Zero(tag);
    auto max_steps = hn::Zero(step_tag);
    auto errors = hn::Zero(sum_tag);
    auto other_errors = errors;
    auto references = errors;
    auto other_references = errors;
    std::size_t waiting = waiting_units_;
    const std::byte* reference = reference_.from(first).data;
    const std::byte* candidate = candidate_.from(first).data;
    for (std::size_t offset = 0; offset < length * sizeof(Stored); offset += kUnitBytes) {
      Reals size;
      Reals other_size;
      Reals error;
      Reals other_error;
      load_unit<Stored>(tag, reference + offset, size, other_size);
      load_unit<Stored>(tag, candidate + offset, error, other_error);
      error = hn::Abs(hn::Sub(error, size));
      other_error = hn::Abs(hn::Sub(other_error, other_size));
      size = hn::Abs(size);
      other_size = hn::Abs(other_size);
      Reals margins =
          hn::Or(hn::MulSub(relative, size, error), hn::MulSub(relative, other_size, other_error));
      if constexpr (kSeveralTerms)
        margins = hn::Or3(margins, hn::MulAdd(rtol, size, hn::Sub(floor, error)),
                          hn::MulAdd(rtol, other_size, hn::Sub(floor, other_error)));
      const auto is_beyond = hn::RebindMask(tag, hn::Lt(hn::BitCast(sign_tag, margins), hn::Zero(sign_tag)));
      if (HWY_UNLIKELY(!hn::AllTrue(
              tag, hn::AndNot(is_beyond, hn::And(hn::Le(error, most), hn::Le(other_error, most)))))) {
        waiting_[waiting++] = first + offset / sizeof(Stored);
        continue;
      }
      largest = hn::Max(largest, hn::Max(size, other_size));
      add_squares(tag, error, errors);
      add_squares(tag, other_error, other_errors);
      add_squares(tag, size, references);
      add_squares(tag, other_size, other_references);
      // Settled floats have one sign, or are zeros, whose difference has no positive magnitude.
      for (std::size_t part = 0; !std::is_integral_v<Stored> && part < kUnitBytes;
           part += hn::Lanes(step_tag) * sizeof(Step)) {
        const auto steps =
            hn::Sub(hn::LoadU(step_tag, reinterpret_cast<const Step*>(reference + offset + part)),
                    hn::LoadU(step_tag, reinterpret_cast<const Step*>(candidate + offset + part)));
        max_steps = hn::Max(max_steps, hn::Abs(steps));
      }
    }
    waiting_units_ = waiting;
    std::array<Step, hn::MaxLanes(hn::ScalableTag<Step>())> steps;
    hn::StoreU(max_steps, step_tag, steps.data());
    Step max_ulp = 0;
    for (const Step one : steps) max_ulp = std::max(max_ulp, one);
    return {hn::GetLane(hn::SumOfLanes(sum_tag, hn::Add(errors, other_errors))),
            hn::GetLane(hn::SumOfLanes(sum_tag, hn::Add(references, other_references))),
            hn::GetLane(hn::MaxOfLanes(tag, largest)), static_cast<std::uint64_t>(max_ulp)};
  }

  void add(const Summary& exact) {
    total_.merge(exact);
    bounds_ = screen_bounds<Real>(reference_.format, tolerance_, total_);
  }

  void summarize_directly(std::size_t first, std::size_t count) {
    if (count == 0) return;
    Summary exact = summarize_unscreened(reference_.from(first), candidate_.from(first), count, tolerance_);
    if (exact.worst.rank != WorstElement::Rank::None) exact.worst.index += first;
    add(exact);
  }

  void summarize_waiting() {
    if (waiting_units_ == 0) return;
    // No tile is kept if over half of it waits.
    alignas(64) std::array<std::array<std::byte, (kFirstPairs + kTilePairs / 2) * sizeof(Stored)>, 2> copies;
    for (std::size_t unit = 0; unit < waiting_units_; ++unit) {
      std::memcpy(&copies[0][unit * kUnitBytes], reference_.from(waiting_[unit]).data, kUnitBytes);
      std::memcpy(&copies[1][unit * kUnitBytes], candidate_.from(waiting_[unit]).data, kUnitBytes);
    }
    Summary exact = summarize_unscreened({reference_.format, false, copies[0].data()},
                                         {reference_.format, false, copies[1].data()},
                                         std::exchange(waiting_units_, 0) * kUnit, tolerance_);
    if (exact.worst.rank != WorstElement::Rank::None)
      exact.worst.index = waiting_[exact.worst.index / kUnit] + exact.worst.index % kUnit;
    add(exact);
  }

  const Numbers& reference_;
  const Numbers& candidate_;
  const Tolerance& tolerance_;
  /// Of pairs that come before any that is yet to be screened, so a tie is never the worst element.
  Summary total_;
  ScreenBounds<Real> bounds_;
  Settled settled_;
  /// The first index of each unit that waits for the exact kernel.
  std::array<std::size_t, kMostWaiting> waiting_;
  std::size_t waiting_units_ = 0;
};

/// Whether the first f32 values, and their rounding errors, have squares that an f32 holds. If later ones do
/// not, they are only slower.
bool looks_moderate(const Numbers& singles) {
  std::array<float, 16> first{};
  std::memcpy(first.data(), singles.data, sizeof first);
  float largest = 0;
  for (const float value : first) largest = std::max(largest, std::abs(value));
  return has_safe_squares<float>(largest) && has_safe_squares<float>(largest * 0x1p-24);
}

template <class Stored>
Summary screen_narrow(const Numbers& reference, const Numbers& candidate, std::size_t count,
                      const Tolerance& tolerance) {
  return tolerance.has_rough_norms ? Screen<Stored, float>(reference, candidate, tolerance).run(count)
                                   : Screen<Stored, double>(reference, candidate, tolerance).run(count);
}

}  // namespace
#endif

Summary screen_here(const Numbers& reference, const Numbers& candidate, std::size_t count,
                    const Tolerance& tolerance) {
#if HWY_NATIVE_FMA
  const NumberFormat& format = reference.format;
  if (count >= 4 * kFirstPairs && can_screen(reference, candidate, tolerance)) {
    // The exact kernel is the quicker on equal doubles.
    if (format == kF64 && std::memcmp(reference.data, candidate.data, kFirstPairs * sizeof(double)) != 0)
      return Screen<double, double>(reference, candidate, tolerance).run(count);
    if (format == kF32) {
      return looks_moderate(reference) ? screen_narrow<float>(reference, candidate, count, tolerance)
                                       : Screen<float, double>(reference, candidate, tolerance).run(count);
    }
    if (format == kF16) return screen_narrow<hwy::float16_t>(reference, candidate, count, tolerance);
    if (format == kBF16) return screen_narrow<hwy::bfloat16_t>(reference, candidate, count, tolerance);
    if (format == integer_format(true, 2))
      return screen_narrow<std::int16_t>(reference, candidate, count, tolerance);
    if (format == integer_format(false, 2))
      return screen_narrow<std::uint16_t>(reference, candidate, count, tolerance);
    if (format == integer_format(true, 1))
      return screen_narrow<std::int8_t>(reference, candidate, count, tolerance);
    if (format == integer_format(false, 1))
      return screen_narrow<std::uint8_t>(reference, candidate, count, tolerance);
  }
#endif
  return summarize_unscreened(reference, candidate, count, tolerance);
}

}  // namespace assay::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace assay::simd {

HWY_EXPORT(screen_here);

Summary summarize(const Numbers& reference, const Numbers& candidate, std::size_t count,
                  const Tolerance& tolerance) {
  return HWY_DYNAMIC_DISPATCH(screen_here)(reference, candidate, count, tolerance);
}

}  // namespace assay::simd
#endif
