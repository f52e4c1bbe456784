#pragma once

#include <cstdint>
#include <type_traits>

#include "core/number.hpp"

// The totals of a comparison. They merge in any order, which lets threads, devices and ranks each compare a
// part.
namespace assay {

/// A sum of squares that neither overflows nor underflows for any finite `Quad`.
class SumOfSquares {
 public:
  /// Adds (value * 2^exponent)^2, for a small exponent and a value that is not negative.
  void add_square_of(Quad value, int exponent = 0);
  /// Adds a sum of squares of values that doubles hold.
  void add_sum(Quad sum) { merge(sum, 0); }
  void merge(const SumOfSquares& other) { merge(other.sum_, other.level_); }
  void multiply(std::uint64_t factor) { sum_ *= static_cast<Quad>(factor); }

  [[nodiscard]] bool is_zero() const { return sum_ == 0; }
  /// The ratio of the two norms. It is 0 only if this one is, and infinite if only `other` is 0.
  [[nodiscard]] long double norm_over(const SumOfSquares& other) const;

 private:
  void merge(Quad sum, int level);

  Quad sum_ = 0;
  /// -1, 0 or 1: the values were divided by a fixed power of two this many times before squaring.
  int level_ = 0;
};

/// The element that a report shows.
struct WorstElement {
  /// A higher rank wins, then a higher score, then a lower index.
  enum class Rank : std::uint8_t { None, Passing, Failing, NonFinite };

  Rank rank = Rank::None;
  /// The error if passing, and how far it is above the limit if failing.
  Quad score = 0;
  std::uint64_t index = 0;

  bool operator==(const WorstElement&) const = default;

  [[nodiscard]] bool beats(const WorstElement& other) const {
    if (rank != other.rank) return rank > other.rank;
    return score != other.score ? score > other.score : index < other.index;
  }
};

/// What a kernel learns from some pairs of values. Summaries of disjoint parts merge in any order, and
/// everything but the last bits of the two norms comes out the same.
struct Summary {
  std::uint64_t compared = 0;
  std::uint64_t mismatches = 0;
  /// These three are among the mismatches.
  std::uint64_t nonfinite_mismatches = 0;
  std::uint64_t mismatches_at_zero = 0;
  std::uint64_t fill_mismatches = 0;
  /// The pairs in blocks that hold no finite data at all. It equals `compared` only if no block does.
  std::uint64_t in_blank_blocks = 0;
  /// The finite values of the reference. They are counted only if `Tolerance::counts_finite`.
  std::uint64_t finite = 0;
  Quad max_abs = 0;
  double max_rel = 0;
  /// Saturates.
  std::uint64_t max_ulp = 0;
  /// The greatest share of its limit that an element used. Kept only if `Tolerance::has_several_terms`.
  double limit_used = 0;
  /// Over every finite reference value, whatever its candidate.
  Quad largest_reference = 0;
  SumOfSquares error_squares;
  SumOfSquares reference_squares;
  WorstElement worst;

  void merge(const Summary& other);
  /// Makes this the summary of so many copies of its pairs, of which the first keeps its index.
  void repeat(std::uint64_t copies);
};

static_assert(std::is_trivially_copyable_v<Summary>, "summaries are sent as bytes");

}  // namespace assay
