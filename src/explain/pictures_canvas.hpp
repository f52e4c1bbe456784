#pragma once

#include <algorithm>
#include <span>

#include "core/pictures.hpp"
#include "explain/pictures_grader.hpp"

namespace assay::painting {

/// The element that a cell shows. The choice does not depend on the order in which elements come.
struct Speck {
  /// Its level, then its error or else its magnitude. It is 0 for no element.
  std::uint64_t badness = 0;
  std::uint64_t index = 0;
  double reference = 0;
  double candidate = 0;

  [[nodiscard]] static std::uint64_t badness_of(const Grade& grade) {
    using Level = Grade::Level;
    const double size = grade.level <= Level::Equal ? grade.magnitude : grade.error;
    const std::uint64_t size_bits =
        grade.level == Level::Unmatched ? kUnmatched : (std::bit_cast<std::uint64_t>(size) >> 1) + 1;
    return std::uint64_t{static_cast<std::uint8_t>(std::min(grade.level, Level::Failing))} << kSizeBits |
           size_bits;
  }
  [[nodiscard]] Grade::Level level() const;
  [[nodiscard]] double error() const;

  void keep_worse(const Speck& other) {
    if (other.badness > badness || (other.badness == badness && other.index < index)) *this = other;
  }

 private:
  static constexpr int kSizeBits = 62;
  static constexpr std::uint64_t kUnmatched = (std::uint64_t{1} << kSizeBits) - 1;
};

/// Neighbours along the last axis.
struct SpeckRun {
  /// Of the first.
  const Shape& coordinates;
  std::uint64_t index;
  std::span<const std::uint64_t> badness;
  Pair<const double*> values;
};

/// A raster while it is painted.
class Canvas {
 public:
  /// What threads work out side by side, and then apply one at a time.
  using Strokes = std::vector<std::pair<std::size_t, Speck>>;

  Canvas(Box box, Shape cell);

  /// Adds the worst element in each cell that the run crosses.
  void sketch(const SpeckRun& run, Strokes& strokes) const;
  void apply(const Strokes& strokes);
  /// For the cells in `region` that have no element yet.
  void fill_blanks(const Box& region, const Speck& speck);

  [[nodiscard]] std::span<Speck> specks() { return specks_; }
  [[nodiscard]] Raster raster() const;

 private:
  Box box_;
  Shape cell_;
  Shape counts_;
  std::vector<Speck> specks_;
};

}  // namespace assay::painting
