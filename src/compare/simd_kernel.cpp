#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <functional>
#include <limits>

#include "compare/element_results.hpp"
#include "compare/kernel.hpp"
#include "compare/simd_targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "compare/simd_kernel.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "compare/simd_lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace assay::simd::HWY_NAMESPACE {
namespace {

using Rank = WorstElement::Rank;

HWY_INLINE double largest(Doubles values) { return hn::GetLane(hn::MaxOfLanes(DoubleTag(), values)); }
HWY_INLINE double total(Doubles values) { return hn::GetLane(hn::SumOfLanes(DoubleTag(), values)); }

template <class Word>
std::size_t count_unequal_as(const std::byte* reference, const std::byte* candidate, std::size_t count) {
  std::size_t unequal = 0;
  for (std::size_t offset = 0; offset < count * sizeof(Word); offset += sizeof(Word)) {
    unequal += load<Word>(reference + offset) != load<Word>(candidate + offset) ? 1U : 0U;
  }
  return unequal;
}

/// How many elements differ in their bytes.
HWY_NOINLINE std::size_t count_unequal(const Numbers& reference, const Numbers& candidate,
                                       std::size_t count) {
  switch (reference.element_bytes()) {
    case 1: return count_unequal_as<std::uint8_t>(reference.data, candidate.data, count);
    case 2: return count_unequal_as<std::uint16_t>(reference.data, candidate.data, count);
    case 4: return count_unequal_as<std::uint32_t>(reference.data, candidate.data, count);
    case 8: return count_unequal_as<std::uint64_t>(reference.data, candidate.data, count);
    default: return count_unequal_as<U128>(reference.data, candidate.data, count);
  }
}

// The functions of element_rule.h, on lanes.
using rule::ElementTest;

/// Never fused, so that every instruction set rounds alike.
HWY_INLINE Doubles error_bound(const ElementTest& test, const Measure& pair) {
  return hn::Add(all(test.floor), hn::Mul(all(test.rtol), pair.magnitude));
}

HWY_INLINE Mask exceeds_bound(const ElementTest& test, const Measure& pair) {
  return hn::Gt(pair.error, error_bound(test, pair));
}

HWY_INLINE Mask element_fails(const ElementTest& test, const Measure& pair) {
  const Mask over = exceeds_bound(test, pair);
  if (test.has_ulp == 0) return over;
  return hn::And(over, hn::RebindMask(DoubleTag(), hn::Gt(pair.ulps, hn::Set(UnsignedTag(), test.ulp))));
}

HWY_INLINE Doubles excess(const ElementTest& test, const Measure& pair) {
  return test.only_ulp != 0 ? to_double(pair.ulps) : hn::Sub(pair.error, error_bound(test, pair));
}

HWY_INLINE Doubles share_of_limit(const ElementTest& test, const Measure& pair) {
  const Doubles used =
      hn::IfThenElseZero(hn::Gt(pair.error, zeros()), hn::Div(pair.error, error_bound(test, pair)));
  if (test.has_ulp == 0) return used;
  return hn::Min(used, hn::Div(to_double(pair.ulps), all(std::max(static_cast<double>(test.ulp), 0.5))));
}

/// A `Summary` in doubles and without an index, for one tile or many.
struct Totals {
  std::size_t finite_mismatches = 0;
  std::size_t nonfinite_mismatches = 0;
  std::size_t mismatches_at_zero = 0;
  double max_abs = 0;
  double max_rel = 0;
  double max_excess = 0;
  double limit_used = 0;
  double max_magnitude = 0;
  double largest_reference = 0;
  double error_squares = 0;
  double reference_squares = 0;
  std::uint64_t max_ulp = 0;
  bool overflowed = false;

  [[nodiscard]] std::pair<Rank, double> worst() const {
    if (nonfinite_mismatches > 0) return {Rank::NonFinite, 0};
    if (finite_mismatches > 0) return {Rank::Failing, max_excess};
    return {max_abs > 0 ? Rank::Passing : Rank::None, max_abs};
  }

  void merge(const Totals& other) {
    finite_mismatches += other.finite_mismatches;
    nonfinite_mismatches += other.nonfinite_mismatches;
    mismatches_at_zero += other.mismatches_at_zero;
    max_abs = std::max(max_abs, other.max_abs);
    max_rel = std::max(max_rel, other.max_rel);
    max_excess = std::max(max_excess, other.max_excess);
    limit_used = std::max(limit_used, other.limit_used);
    largest_reference = std::max(largest_reference, other.largest_reference);
    error_squares += other.error_squares;
    reference_squares += other.reference_squares;
    max_ulp = std::max(max_ulp, other.max_ulp);
  }
};

/// Runs the fused pass tile by tile, and goes back to one tile at the end for the worst element's index.
template <class Lanes>
class Kernel {
 public:
  Kernel(const Numbers& reference, const Numbers& candidate, const Tolerance& tolerance, Lanes lanes)
      : reference_(reference),
        candidate_(candidate),
        tolerance_(tolerance),
        test_(tolerance.for_kernels()),
        lanes_(lanes) {}

  HWY_NOINLINE Summary run(std::size_t count) {
    Totals block;
    std::size_t worst_tile = 0;
    for (std::size_t first = 0; first < count; first += kTile) {
      const Totals tile = summarize_tile(first, std::min(kTile, count - first));
      if (tile.worst() > block.worst()) worst_tile = first;
      block.merge(tile);
    }
    Summary summary;
    summary.mismatches = block.finite_mismatches + block.nonfinite_mismatches;
    summary.nonfinite_mismatches = block.nonfinite_mismatches;
    summary.mismatches_at_zero = block.mismatches_at_zero;
    summary.max_abs = block.max_abs;
    summary.max_rel = block.max_rel;
    summary.max_ulp = block.max_ulp;
    summary.limit_used = block.limit_used;
    summary.largest_reference = block.largest_reference;
    summary.error_squares.add_sum(block.error_squares);
    summary.reference_squares.add_sum(block.reference_squares);
    if (const auto [rank, score] = block.worst(); rank != Rank::None) {
      summary.worst = {
          rank, score,
          worst_tile + locate(tile_at(worst_tile, std::min(kTile, count - worst_tile)), rank, score)};
    }
    summary.merge(extremes_);
    summary.compared = count;
    return summary;
  }

  HWY_NOINLINE void run_each(std::size_t count, ElementResults& results) {
    static_assert(ElementResults::kMaxCount <= kTile);
    const Tile tile = tile_at(0, count);
    const Totals totals = results.has_scores || test_.has_ulp != 0 ? store_each<true>(tile, results)
                                                                   : store_each<false>(tile, results);
    if (needs_plain_kernel(totals, reference_, candidate_, count))
      plain::compare_each(reference_, candidate_, count, tolerance_, results);
  }

 private:
  using Lane = typename Lanes::Lane;
  static constexpr std::size_t kParts = Lanes::kParts;

  struct Tile {
    const Lane* reference;
    const Lane* candidate;
    std::size_t count;
  };

  Tile tile_at(std::size_t first, std::size_t count) {
    return {reference_buffer_.fill(reference_.from(first), count),
            candidate_buffer_.fill(candidate_.from(first), count), count};
  }

  HWY_INLINE Measure measure(const Tile& tile, std::size_t i, NonFinite& nonfinite, Mask& mismatched) const {
    return lanes_.measure(tile.reference + i * kParts, tile.candidate + i * kParts, nonfinite, mismatched);
  }

  Totals summarize_tile(std::size_t first, std::size_t count) {
    const Numbers reference = reference_.from(first);
    const Numbers candidate = candidate_.from(first);
    const bool same_bytes =
        reference.format == candidate.format &&
        std::memcmp(reference.data, candidate.data, count * reference.element_bytes()) == 0;
    if (same_bytes) {
      const Totals totals =
          magnitudes_only(reference_buffer_.fill(reference, count), count, candidate.from(count));
      if (totals.reference_squares < kInfinity && safe_scale(totals.largest_reference) == 1) return totals;
    }

    const Tile tile = tile_at(first, count);
    Totals totals = expect_quiet_ ? fused_pass<true>(tile) : Totals();
    if (!expect_quiet_ || !is_quiet(totals)) {
      totals = fused_pass<false>(tile);
      // Tiles resemble their neighbours, but the quick form gets another try now and then.
      expect_quiet_ = is_quiet(totals) && first % (8 * kTile) == 7 * kTile;
    }
    if (needs_plain_kernel(totals, reference, candidate, count)) {
      Summary careful = plain::summarize(reference, candidate, count, tolerance_);
      careful.worst.index += first;
      extremes_.merge(careful);
      return {};
    }
    if (safe_scale(totals.max_abs) != 1 || safe_scale(totals.max_magnitude) != 1)
      add_scaled_squares(tile, totals);
    return totals;
  }

  /// Whether lanes of doubles may have misjudged an element of the tile that gave these totals.
  [[nodiscard]] bool needs_plain_kernel(const Totals& totals, const Numbers& reference,
                                        const Numbers& candidate, std::size_t count) const {
    const bool inexact = std::is_integral_v<Lane> && totals.max_abs >= 0x1p53;
    // Signs of zero and NaN payloads are the only differences in bits that the values do not show.
    const bool hidden_bits = tolerance_.bits && ((tolerance_.forbid_nan && totals.nonfinite_mismatches > 0) ||
                                                 totals.finite_mismatches + totals.nonfinite_mismatches !=
                                                     count_unequal(reference, candidate, count));
    return totals.overflowed || inexact || hidden_bits;
  }

  /// Returns the totals that `needs_plain_kernel` reads. Without `kFull`, no ULPs or scores are computed.
  template <bool kFull>
  HWY_NOINLINE Totals store_each(const Tile tile, ElementResults& results) const {
    const DoubleTag tag;
    const ElementTest test = test_;
    NonFinite nonfinite{.forbid_nan = tolerance_.forbid_nan};
    Doubles max_abs = zeros();
    std::size_t mismatches = 0;
    results.mismatches = {};
    for (std::size_t first = 0; first < tile.count; first += 64) {
      std::uint64_t word = 0;
      for (std::size_t i = first; i < std::min(first + 64, tile.count); i += kLanes) {
        Mask unmatched = no_lanes();
        const Measure pair = measure(tile, i, nonfinite, unmatched);
        std::array<std::uint8_t, 8> bits{};
        hn::StoreMaskBits(tag,
                          hn::Or(unmatched, kFull ? element_fails(test, pair) : exceeds_bound(test, pair)),
                          bits.data());
        word |= (kLanes <= 8 ? bits[0] : std::bit_cast<std::uint64_t>(bits)) << (i - first);
        hn::StoreU(hn::IfThenElse(unmatched, all(kInfinity), pair.error), tag, results.errors.data() + i);
        hn::StoreU(pair.magnitude, tag, results.magnitudes.data() + i);
        if constexpr (std::is_integral_v<Lane>) max_abs = hn::Max(max_abs, pair.error);
        if (!kFull || !results.has_scores) continue;
        hn::StoreU(share_of_limit(test, pair), tag, results.limit_shares.data() + i);
        hn::StoreU(excess(test, pair), tag, results.scores.data() + i);
      }
      results.mismatches[first / 64] = word;
      mismatches += hwy::PopCount(word);
    }
    return {.finite_mismatches = mismatches - nonfinite.mismatches,
            .nonfinite_mismatches = nonfinite.mismatches,
            .max_abs = largest(max_abs),
            .overflowed = nonfinite.overflowed};
  }

  /// Whether these maxima alone prove that the quick pass was right and that every element passes.
  [[nodiscard]] bool is_quiet(const Totals& totals) const {
    const bool close = totals.error_squares + totals.reference_squares < kInfinity && totals.max_rel < 1;
    const bool passes = totals.max_abs <= test_.floor || totals.max_rel < test_.rtol ||
                        (test_.has_ulp != 0 && totals.max_ulp <= test_.ulp);
    return close && passes && test_.several_terms == 0;
  }

  /// The quick form has no branches and judges no element, so its result counts only if `is_quiet`.
  template <bool kQuick>
  [[nodiscard]] HWY_NOINLINE Totals fused_pass(const Tile tile) const {
    const DoubleTag tag;
    const ElementTest test = test_;
    NonFinite nonfinite{.forbid_nan = tolerance_.forbid_nan};
    Doubles max_abs = zeros();
    Doubles max_rel = zeros();
    Doubles max_excess = zeros();
    Doubles max_magnitude = zeros();
    Doubles limit_used = zeros();
    Doubles error_squares = zeros();
    Doubles reference_squares = zeros();
    Unsigneds max_ulp = hn::Zero(UnsignedTag());
    std::size_t mismatches = 0;
    std::size_t mismatches_at_zero = 0;

    for (std::size_t i = 0; i < tile.count; i += kLanes) {
      Mask unused = no_lanes();
      const Measure pair =
          kQuick ? lanes_.measure_close(tile.reference + i * kParts, tile.candidate + i * kParts)
                 : measure(tile, i, nonfinite, unused);
      // In the quick form, an error at a reference of 0 makes max_rel infinite.
      const Mask has_rel = hn::Gt(kQuick ? pair.error : pair.magnitude, zeros());
      max_rel = hn::Max(max_rel, hn::IfThenElseZero(has_rel, hn::Div(pair.error, pair.magnitude)));
      max_abs = hn::Max(max_abs, pair.error);
      max_ulp = hn::Max(max_ulp, pair.ulps);
      max_magnitude = hn::Max(max_magnitude, pair.magnitude);
      error_squares = hn::MulAdd(pair.error, pair.error, error_squares);
      reference_squares = hn::MulAdd(pair.magnitude, pair.magnitude, reference_squares);
      if constexpr (kQuick) continue;
      if (test.several_terms != 0) limit_used = hn::Max(limit_used, share_of_limit(test, pair));
      if (const Mask fails = element_fails(test, pair); !hn::AllFalse(tag, fails)) {
        mismatches += hn::CountTrue(tag, fails);
        mismatches_at_zero += hn::CountTrue(tag, hn::AndNot(has_rel, fails));
        max_excess = hn::Max(max_excess, hn::IfThenElseZero(fails, excess(test, pair)));
      }
    }
    return {.finite_mismatches = mismatches,
            .nonfinite_mismatches = nonfinite.mismatches,
            .mismatches_at_zero = mismatches_at_zero,
            .max_abs = largest(max_abs),
            .max_rel = largest(max_rel),
            .max_excess = largest(max_excess),
            .limit_used = largest(limit_used),
            .max_magnitude = largest(max_magnitude),
            .largest_reference = largest(hn::Max(max_magnitude, nonfinite.largest_reference)),
            .error_squares = total(error_squares),
            .reference_squares = total(reference_squares),
            .max_ulp = hn::GetLane(hn::MaxOfLanes(UnsignedTag(), max_ulp)),
            .overflowed = nonfinite.overflowed};
  }

  /// All that equal bytes leave to find. The sum is not finite if any value is not.
  /// Meanwhile it fetches the tile at `next`: a candidate in a program's memory is not in cache.
  static Totals magnitudes_only(const Lane* reference, std::size_t count, const Numbers& next) {
    const std::size_t element_bytes = next.element_bytes();
    Doubles max_magnitude = zeros();
    Doubles squares = zeros();
    for (std::size_t i = 0; i < count; i += kLanes) {
      __builtin_prefetch(next.data + i * element_bytes, /*for_writing=*/0, /*locality=*/2);
      const Doubles magnitude = Lanes::magnitude(reference + i * kParts);
      max_magnitude = hn::Max(max_magnitude, magnitude);
      squares = hn::MulAdd(magnitude, magnitude, squares);
    }
    return {.largest_reference = largest(max_magnitude), .reference_squares = total(squares)};
  }

  /// Sums the squares again, scaled into double's range, and moves them from `totals` to `extremes_`.
  void add_scaled_squares(const Tile& tile, Totals& totals) {
    const double error_scale = safe_scale(totals.max_abs);
    const double reference_scale = safe_scale(totals.max_magnitude);
    Doubles error_squares = zeros();
    Doubles reference_squares = zeros();
    NonFinite nonfinite{.forbid_nan = tolerance_.forbid_nan};
    for (std::size_t i = 0; i < tile.count; i += kLanes) {
      Mask unused = no_lanes();
      const Measure pair = measure(tile, i, nonfinite, unused);
      const Doubles error = hn::Mul(pair.error, all(error_scale));
      const Doubles magnitude = hn::Mul(pair.magnitude, all(reference_scale));
      error_squares = hn::MulAdd(error, error, error_squares);
      reference_squares = hn::MulAdd(magnitude, magnitude, reference_squares);
    }
    extremes_.error_squares.add_sum(Quad{total(error_squares)} / error_scale / error_scale);
    extremes_.reference_squares.add_sum(Quad{total(reference_squares)} / reference_scale / reference_scale);
    totals.error_squares = totals.reference_squares = 0;
  }

  /// The first element of the tile that has this rank and score. There must be one.
  [[nodiscard]] std::size_t locate(const Tile& tile, Rank rank, double score) const {
    NonFinite nonfinite{.forbid_nan = tolerance_.forbid_nan};
    for (std::size_t i = 0; i < tile.count; i += kLanes) {
      Mask found = no_lanes();
      const Measure pair = measure(tile, i, nonfinite, found);
      if (rank == Rank::Failing)
        found = hn::And(element_fails(test_, pair), hn::Eq(excess(test_, pair), all(score)));
      if (rank == Rank::Passing) found = hn::Eq(pair.error, all(score));
      if (!hn::AllFalse(DoubleTag(), found))
        return i + static_cast<std::size_t>(hn::FindFirstTrue(DoubleTag(), found));
    }
    return 0;
  }

  TileBuffer<Lane, kParts> reference_buffer_;
  TileBuffer<Lane, kParts> candidate_buffer_;
  Numbers reference_;
  Numbers candidate_;
  Tolerance tolerance_;
  ElementTest test_;
  Lanes lanes_;
  bool expect_quiet_ = test_.several_terms == 0;
  /// What doubles could not hold.
  Summary extremes_;
};

bool is_common(const NumberFormat& format) {
  if (format.is_float())
    return format.size == 1 || format == kF64 || format == kF32 || format == kF16 || format == kBF16;
  return format.size <= 8 && std::has_single_bit(format.size) &&
         format == integer_format(format.kind == NumberFormat::Kind::Signed, format.size);
}

/// Calls `work` with the kernel for these formats, or `plain_work` if there is none.
template <class Work, class PlainWork>
auto with_kernel(const Numbers& reference, const Numbers& candidate, const Tolerance& tolerance, Work work,
                 PlainWork plain_work) {
  const NumberFormat& first = reference.format;
  const NumberFormat& second = candidate.format;
  const auto run = [&](auto lanes) { return work(Kernel(reference, candidate, tolerance, lanes)); };
  const bool integers = !first.is_float() && !second.is_float();
  const bool usable = is_common(first) && is_common(second) && reference.complex == candidate.complex &&
                      (!tolerance.bits || first == second);

  if (usable && first.fits_double() && second.fits_double()) {
    if (integers) return run(RealLanes<double, IntegerUlps>{});
    const FloatGrid grid = ulp_grid_of(reference, candidate);
    if (reference.complex) {
      return grid == kF64.grid() ? run(ComplexLanes<DoubleUlps>{})
                                 : run(ComplexLanes<NarrowUlps>{NarrowUlps(grid)});
    }
    if (first == kF32 && second == kF32 && grid == kF32.grid()) return run(RealLanes<float, FloatUlps>{});
    return grid == kF64.grid() ? run(RealLanes<double, DoubleUlps>{})
                               : run(RealLanes<double, NarrowUlps>{NarrowUlps(grid)});
  }
  if (usable && integers) {
    constexpr NumberFormat kU64 = integer_format(false, 8);
    if (first != kU64 && second != kU64) return run(WideIntegerLanes<std::int64_t>{});
    if (first.kind == second.kind) return run(WideIntegerLanes<std::uint64_t>{});
  }
  return plain_work();
}

}  // namespace

Summary summarize_here(const Numbers& reference, const Numbers& candidate, std::size_t count,
                       const Tolerance& tolerance) {
  return with_kernel(
      reference, candidate, tolerance, [&](auto&& kernel) { return kernel.run(count); },
      [&] { return plain::summarize(reference, candidate, count, tolerance); });
}

void compare_each_here(const Numbers& reference, const Numbers& candidate, std::size_t count,
                       const Tolerance& tolerance, ElementResults& results) {
  with_kernel(
      reference, candidate, tolerance, [&](auto&& kernel) { kernel.run_each(count, results); },
      [&] { plain::compare_each(reference, candidate, count, tolerance, results); });
}

const char* target_name_here() { return hwy::TargetName(HWY_TARGET); }

}  // namespace assay::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace assay::simd {

HWY_EXPORT(summarize_here);
HWY_EXPORT(compare_each_here);
HWY_EXPORT(target_name_here);

Summary summarize_unscreened(const Numbers& reference, const Numbers& candidate, std::size_t count,
                             const Tolerance& tolerance) {
  return HWY_DYNAMIC_DISPATCH(summarize_here)(reference, candidate, count, tolerance);
}

void compare_each(const Numbers& reference, const Numbers& candidate, std::size_t count,
                  const Tolerance& tolerance, ElementResults& results) {
  HWY_DYNAMIC_DISPATCH(compare_each_here)(reference, candidate, count, tolerance, results);
}

std::string instruction_set() { return HWY_DYNAMIC_DISPATCH(target_name_here)(); }

std::vector<std::int64_t> usable_targets() { return hwy::SupportedAndGeneratedTargets(); }

}  // namespace assay::simd
#endif
