#include "heatmaps/raster_builder.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace assay::heatmaps {
namespace {

using Level = ElementScore::Level;
using State = PictureCell::State;

/// The two sides share a scale, unless that would squeeze the reference into less than this share of it.
constexpr double kLeastShareOfScale = 0.25;

/// Of the finite values that it has seen.
class Extremes {
 public:
  void see(double value) {
    if (!std::isfinite(value)) return;
    low_ = std::min(low_, value);
    high_ = std::max(high_, value);
  }
  [[nodiscard]] PictureScale scale() const {
    return low_ <= high_ ? PictureScale{low_, high_} : PictureScale{};
  }

 private:
  double low_ = std::numeric_limits<double>::infinity();
  double high_ = -std::numeric_limits<double>::infinity();
};

/// It cannot overflow.
double half_width(const PictureScale& scale) { return scale.high / 2 - scale.low / 2; }

std::uint8_t level_on(const PictureScale& scale, double value) {
  if (std::isnan(value)) return is_gap(value) ? PictureCell::kNone : PictureCell::kNan;
  if (std::isinf(value)) return value > 0 ? PictureCell::kPlusInfinity : PictureCell::kMinusInfinity;
  const double share = half_width(scale) > 0 ? half_width({scale.low, value}) / half_width(scale) : 1;
  return static_cast<std::uint8_t>(std::lround(share * PictureCell::kTopLevel));
}

std::uint8_t error_level_on(const PictureScale& scale, double error) {
  return error > 0 ? level_on({std::log2(scale.low), std::log2(scale.high)}, std::log2(error))
                   : PictureCell::kNone;
}

State state_of(const ShownElement& shown) {
  switch (shown.level()) {
    case Level::Unseen: return State::Unseen;
    case Level::Equal: return State::Equal;
    case Level::Passing: return State::Passing;
    case Level::Unmatched: return State::Unmatched;
    case Level::Failing: break;
  }
  return shown.candidate < shown.reference   ? State::TooLow
         : shown.candidate > shown.reference ? State::TooHigh
                                             : State::Differs;
}

}  // namespace

Level ShownElement::level() const {
  return (severity & kUnmatched) == kUnmatched ? Level::Unmatched : static_cast<Level>(severity >> kSizeBits);
}

double ShownElement::error() const {
  const bool has_error = level() == Level::Passing || level() == Level::Failing;
  return has_error ? std::bit_cast<double>(((severity & kUnmatched) - 1) << 1) : 0;
}

RasterBuilder::RasterBuilder(Box box, Shape cell)
    : box_(std::move(box)),
      cell_(std::move(cell)),
      counts_(Raster{box_, cell_}.counts()),
      shown_(element_count(counts_)) {}

void RasterBuilder::collect(const ElementRow& run, Updates& updates) const {
  const std::size_t last = cell_.size() - 1;
  std::size_t row = 0;
  for (std::size_t axis = 0; axis < last; ++axis) {
    const std::uint64_t within = run.coordinates[axis] - box_.start[axis];
    if (within >= box_.extent[axis]) return;
    row = (row + within / cell_[axis]) * counts_[axis + 1];
  }
  const std::uint64_t origin = run.coordinates[last];
  const std::uint64_t end = std::min(origin + run.severity.size(), end_of(box_, last));
  std::uint64_t first = std::max(origin, box_.start[last]);
  for (std::uint64_t column = (first - box_.start[last]) / cell_[last]; first < end; ++column) {
    const std::uint64_t next = std::min(end, box_.start[last] + (column + 1) * cell_[last]);
    std::size_t i = first - origin;
    std::uint64_t most = 0;
    for (std::size_t other = i; other < next - origin; ++other) {
      i = run.severity[other] > most ? other : i;
      most = std::max(most, run.severity[other]);
    }
    const ShownElement shown{most, run.index + i, run.values[0][i], run.values[1][i]};
    if (updates.empty() || updates.back().first != row + column) updates.emplace_back(row + column, shown);
    updates.back().second.keep_worse(shown);
    first = next;
  }
}

void RasterBuilder::apply(const Updates& updates) {
  for (const auto& [cell, shown] : updates) shown_[cell].keep_worse(shown);
}

void RasterBuilder::fill_blanks(const Box& region, const ShownElement& shown) {
  const Grid cells = Grid::within(box_, cell_);
  for (std::size_t i = 0; i < shown_.size(); ++i) {
    if (shown_[i].severity == 0 && overlap(cells[i], region)) shown_[i] = shown;
  }
}

Raster RasterBuilder::finish() const {
  Extremes references;
  Extremes candidates;
  Extremes both;
  Extremes failing;
  Extremes passing;
  for (const ShownElement& shown : shown_) {
    if (shown.severity == 0) continue;
    references.see(shown.reference);
    candidates.see(shown.candidate);
    both.see(shown.reference);
    both.see(shown.candidate);
    if (shown.error() > 0) (shown.level() == Level::Failing ? failing : passing).see(shown.error());
  }
  Raster raster{box_, cell_, {}, references.scale(), candidates.scale(), failing.scale(), passing.scale()};
  const double own_width = half_width(raster.reference);
  if (own_width == 0 || own_width >= kLeastShareOfScale * half_width(both.scale()))
    raster.reference = raster.candidate = both.scale();
  raster.cells.resize(shown_.size());
  for (std::size_t i = 0; i < shown_.size(); ++i) {
    const ShownElement& shown = shown_[i];
    if (shown.severity == 0) continue;
    raster.cells[i] = {
        level_on(raster.reference, shown.reference), level_on(raster.candidate, shown.candidate),
        error_level_on(shown.level() == Level::Failing ? raster.failing : raster.passing, shown.error()),
        state_of(shown)};
  }
  return raster;
}

}  // namespace assay::heatmaps
