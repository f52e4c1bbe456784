#pragma once

#include <array>
#include <limits>

#include "core/pictures.hpp"
#include "explain/pictures_grader.hpp"

// What pictures tell besides their maps. All of it merges in any order, and is sent as bytes.
namespace assay::painting {

/// Counts errors by their binary exponent.
class SizeCounts {
 public:
  /// `size` is the error, or its share of the limit.
  void add(Grade::Level level, double size, std::uint64_t copies) {
    if (level == Grade::Level::Equal) {
      equal_ += copies;
    } else if (level == Grade::Level::Unmatched) {
      unmatched_ += copies;
    } else {
      // A power of two belongs to the bin below it, since an error at its limit passes.
      const std::uint64_t bin = (std::bit_cast<std::uint64_t>(size) - 1) >> 52;
      const bool fails = level == Grade::Level::Failing;
      if (size > 0 && size <= std::numeric_limits<double>::max()) {
        (fails ? failing_ : passing_)[bin] += copies;
      } else {
        (fails ? unsized_ : equal_) += copies;
      }
    }
  }
  void merge(const SizeCounts& other);
  /// Those of `total` that were never added are unseen.
  [[nodiscard]] ErrorHistogram histogram(bool of_limit, std::uint64_t total) const;

 private:
  using Bins = std::array<std::uint64_t, 2047>;

  Bins passing_{};
  Bins failing_{};
  std::uint64_t equal_ = 0;
  std::uint64_t unsized_ = 0;
  std::uint64_t unmatched_ = 0;
};

/// One of the worst values, as it is stored.
struct Offender {
  static constexpr std::size_t kMaxBytes = 48;

  Grade grade;
  std::uint64_t index = 0;
  /// Among the values of its element.
  std::size_t item = 0;
  Pair<std::array<std::byte, kMaxBytes>> bytes{};

  [[nodiscard]] bool beats(const Offender& other) const {
    if (grade.level != other.grade.level) return grade.level > other.grade.level;
    if (grade.score != other.grade.score) return grade.score > other.grade.score;
    return index != other.index ? index < other.index : item < other.item;
  }
};

/// The worst first. Places that are not taken have the level `Equal`.
class Offenders {
 public:
  /// A quick test, which lets ties through.
  [[nodiscard]] bool might_take(const Grade& grade) const {
    const Grade& least = all_.back().grade;
    return grade.level > Grade::Level::Equal &&
           (grade.level > least.level || (grade.level == least.level && grade.score >= least.score));
  }
  [[nodiscard]] bool takes(const Offender& offender) const { return offender.beats(all_.back()); }
  void offer(const Offender& offender);
  [[nodiscard]] const auto& all() const { return all_; }

 private:
  std::array<Offender, 8> all_{};
};

}  // namespace assay::painting
