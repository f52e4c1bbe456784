#pragma once

#include <algorithm>
#include <span>

#include "core/pictures.hpp"
#include "heatmaps/element_scorer.hpp"

// Shrinks an array to a raster in which each cell shows the worst of its elements, so that a single bad
// element stays visible.
namespace assay::heatmaps {

/// The element that a cell shows. The choice does not depend on the order in which elements come.
struct ShownElement {
  /// Its level, then its error or else its magnitude. It is 0 for no element.
  std::uint64_t severity = 0;
  std::uint64_t index = 0;
  double reference = 0;
  double candidate = 0;

  [[nodiscard]] static std::uint64_t severity_of(const ElementScore& scored) {
    using Level = ElementScore::Level;
    const double size = scored.level <= Level::Equal ? scored.magnitude : scored.error;
    const std::uint64_t size_bits =
        scored.level == Level::Unmatched ? kUnmatched : (std::bit_cast<std::uint64_t>(size) >> 1) + 1;
    return std::uint64_t{static_cast<std::uint8_t>(std::min(scored.level, Level::Failing))} << kSizeBits |
           size_bits;
  }
  [[nodiscard]] ElementScore::Level level() const;
  [[nodiscard]] double error() const;

  void keep_worse(const ShownElement& other) {
    if (other.severity > severity || (other.severity == severity && other.index < index)) *this = other;
  }

 private:
  static constexpr int kSizeBits = 62;
  static constexpr std::uint64_t kUnmatched = (std::uint64_t{1} << kSizeBits) - 1;
};

/// Neighbours along the last axis.
struct ElementRow {
  /// Of the first.
  const Shape& coordinates;
  std::uint64_t index;
  std::span<const std::uint64_t> severity;
  Pair<const double*> values;
};

/// A raster while it is built.
class RasterBuilder {
 public:
  /// What threads work out side by side, and then apply one at a time.
  using Updates = std::vector<std::pair<std::size_t, ShownElement>>;

  RasterBuilder(Box box, Shape cell);

  /// Adds the worst element in each cell that the run crosses.
  void collect(const ElementRow& run, Updates& updates) const;
  void apply(const Updates& updates);
  /// For the cells in `region` that have no element yet.
  void fill_blanks(const Box& region, const ShownElement& shown);

  [[nodiscard]] std::span<ShownElement> shown_elements() { return shown_; }
  [[nodiscard]] Raster finish() const;

 private:
  Box box_;
  Shape cell_;
  Shape counts_;
  std::vector<ShownElement> shown_;
};

}  // namespace assay::heatmaps
