#include "findings/periods.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <set>
#include <utility>

#include "findings/sample.hpp"

namespace assay::findings {
namespace {

using Spans = std::vector<Interval>;

constexpr std::size_t kMaxPeaks = 128;
/// Minus the logarithm of the chance with which random peaks may be taken for a grid.
constexpr double kLeastSurprise = 9.5;
constexpr double kCreditForPlanes = 7;

/// The powers of two, and the distances that recur between peaks or divide them all.
std::set<std::uint64_t> periods_to_try(const Spans& peaks, std::uint64_t length) {
  std::set<std::uint64_t> periods;
  for (std::uint64_t period = 2; period <= length / 2; period *= 2) periods.insert(period);
  std::map<std::uint64_t, std::size_t> distances;
  std::uint64_t divisor = 0;
  for (std::size_t i = 1; i < std::min(peaks.size(), kMaxPeaks); ++i) {
    divisor = std::gcd(divisor, peaks[i].end() - peaks[i - 1].end());
    ++distances[peaks[i].end() - peaks[i - 1].end()];
    if (i > 1) ++distances[peaks[i].end() - peaks[i - 2].end()];
  }
  std::vector<std::pair<std::size_t, std::uint64_t>> commonest;
  commonest.reserve(distances.size());
  for (const auto& [distance, count] : distances) commonest.emplace_back(count, distance);
  std::stable_sort(commonest.begin(), commonest.end(), [](auto& a, auto& b) { return a.first > b.first; });
  for (std::size_t i = 0; i < std::min<std::size_t>(commonest.size(), 4); ++i)
    periods.insert(commonest[i].second);
  periods.insert(divisor);
  std::erase_if(periods, [&](std::uint64_t period) { return period < 2 || period > length / 2; });
  return periods;
}

struct PeriodTrial {
  std::uint64_t period = 0;
  Interval window;
  double negative_log_probability = 0;
  /// Whether four or more lines have a peak, as have all between them, and no peak lies elsewhere.
  bool is_perfect = false;
};

double log_choose(std::size_t all, std::size_t chosen) {
  double sum = 0;
  for (std::size_t i = 0; i < all - chosen; ++i) sum += std::log(ratio(all - i, i + 1));
  return sum;
}

/// The peaks that lie about where `anchor` does within the period, and how unlikely that is.
PeriodTrial try_period(const Spans& peaks, std::size_t all_peaks, Interval anchor, std::uint64_t period,
                       std::uint64_t length) {
  // Positions count from an origin that puts the anchor in the middle of a period.
  if (4 * anchor.length > 3 * period) return {};
  const std::uint64_t margin = (period - anchor.length) / 2;
  const std::uint64_t origin = (anchor.start % period + period - margin) % period;
  const std::uint64_t reach = period < 16 ? 0 : std::min(anchor.length, margin / 4 + 1);
  std::uint64_t start = margin;
  std::uint64_t end = margin + anchor.length;
  std::uint64_t widths = 0;
  std::size_t hits = 0;
  std::size_t lines = 0;
  std::uint64_t last_line = UINT64_MAX;
  for (const Interval peak : peaks) {
    const std::uint64_t line = (peak.start + period - origin) / period;
    const std::uint64_t at = (peak.start + period - origin) % period;
    if (at + reach < margin || at + peak.length > margin + anchor.length + reach) continue;
    start = std::min(start, at);
    end = std::max(end, at + peak.length);
    widths += peak.length;
    ++hits;
    lines += std::exchange(last_line, line) == line ? 0U : 1U;
  }
  const Interval window{(origin + start) % period, end - start};
  if (lines < 2 || 10 * hits < 7 * peaks.size() || 4 * window.length > 3 * period) return {};
  if (lines < 8 && all_peaks == peaks.size() && lines + 1 < length / period * 2 / 3) return {};

  const bool is_aligned = window.start == 0 || window.end() >= period;
  const bool is_round = std::has_single_bit(period) || (is_aligned && length % period == 0);
  const double fitted = (is_aligned ? 0 : 1) + (is_round ? 0 : 1);
  const double room = static_cast<double>(window.length + 1) - ratio(widths, hits);
  const double rarity = std::log(static_cast<double>(period) / room);
  const double alignment = is_aligned ? std::log(static_cast<double>(window.length + 1)) : 0;
  const double per_line = (static_cast<double>(lines) - fitted) * rarity;
  // Peaks of one and the same width are no chance either.
  const double sameness = room == 1 && window.length > 1 ? alignment : 0;
  return {period, window, per_line - alignment + sameness - log_choose(peaks.size(), hits),
          room == 1 && hits == all_peaks && lines == hits &&
              lines >= std::max<std::uint64_t>(4, length / period - 1)};
}

/// Takes in the neighbouring positions of the period, as long as they stand out too.
Interval widened(Interval window, std::uint64_t period, const Profile& profile, std::uint64_t length,
                 double correlated_cells) {
  constexpr std::uint64_t kMaxLines = 256;
  const auto height = [&](std::uint64_t position) {
    std::uint64_t sum = 0;
    for (std::uint64_t line = 0; line < std::min(divide_up(length, period), kMaxLines); ++line)
      sum += profile.at(line * period + position % period);
    return static_cast<double>(sum);
  };
  const std::uint64_t opposite = window.end() + (period - window.length) / 2;
  const double background =
      std::max({height(opposite), height(opposite + period / 8), height(opposite + period - period / 8)});
  const auto stands_out = [&](std::uint64_t position) {
    return 2 * window.length < period &&
           height(position) > 2 * background + 3 * std::sqrt(background * correlated_cells);
  };
  for (int step = 0; step < 16 && stands_out(window.end()); ++step) ++window.length;
  for (int step = 0; step < 16 && stands_out(window.start + period - 1); ++step)
    window = {(window.start + period - 1) % period, window.length + 1};
  return window;
}

/// A `known` period, which another axis has, needs less proof.
std::optional<Stripes> period_along(const MismatchPositions& positions, std::size_t axis,
                                    std::uint64_t known) {
  const std::uint64_t length = positions.shape()[axis];
  if (length < 12) return std::nullopt;
  const Profile profile = positions.profile(axis);
  const double background = profile.background();
  const double correlated_cells = positions.correlated_cells(axis);
  Spans all;
  for (const Profile::Peak& peak : profile.peaks(
           std::max(1.5 * background + 3 * std::sqrt(background * correlated_cells), profile.typical() / 8)))
    all.push_back(peak.span);
  if (all.size() < 2) return std::nullopt;
  Spans peaks;
  const std::size_t count = std::min(all.size(), kMaxPeaks);
  for (std::size_t i = 0; i < count; ++i)
    peaks.push_back(all[i * all.size() / count + mix_bits(i) % (all.size() / count)]);
  // Whole planes of mismatches are rare by themselves, and need less regularity to make a grid.
  const double credit = profile.typical() >= 16 * correlated_cells ? kCreditForPlanes : 0;
  Spans by_width = peaks;
  std::stable_sort(by_width.begin(), by_width.end(),
                   [](Interval a, Interval b) { return a.length < b.length; });

  PeriodTrial best{.negative_log_probability = kLeastSurprise};
  for (const std::uint64_t period : periods_to_try(all, length)) {
    for (const std::size_t anchor : {count / 2, count * 3 / 4, count - 1}) {
      PeriodTrial trial = try_period(peaks, all.size(), by_width[anchor], period, length);
      if (trial.period > 0)
        trial.negative_log_probability +=
            (trial.is_perfect ? credit : 0) + (period == known ? kCreditForPlanes : 0);
      if (trial.negative_log_probability > best.negative_log_probability) best = trial;
    }
  }
  if (best.period == 0) return std::nullopt;
  return Stripes{axis, {widened(best.window, best.period, profile, length, correlated_cells)}, best.period};
}

}  // namespace

std::optional<CellSet> find_grid(const MismatchPositions& positions) {
  CellSet pattern;
  double outside = 1;
  std::vector<std::optional<Stripes>> found;
  std::uint64_t known = 0;
  for (std::size_t axis = 0; axis < positions.shape().size(); ++axis) {
    if (const auto& stripes = found.emplace_back(period_along(positions, axis, 0))) known = stripes->period;
  }
  for (std::size_t axis = 0; axis < found.size() && known > 0; ++axis) {
    std::optional<Stripes> stripes = found[axis] ? found[axis] : period_along(positions, axis, known);
    if (!stripes) continue;
    outside *= 1 - ratio(stripes->spans[0].length, stripes->period);
    pattern.stripes.push_back(*std::move(stripes));
  }
  if (pattern.stripes.empty()) return std::nullopt;
  const std::uint64_t on_any = positions.count_in(pattern);
  const double share = ratio(on_any, positions.cells());
  if (share < 0.05 || share / (1 - outside) < 4 * (1 - share) / outside) return std::nullopt;
  for (std::size_t needed = pattern.stripes.size(); needed > 1; --needed) {
    if (ratio(positions.count_in({pattern.stripes, needed}), on_any) >= 0.75)
      return CellSet{pattern.stripes, needed};
  }
  return pattern;
}

bool is_checkerboard(const MismatchPositions& positions) {
  const auto colour = [&](const MismatchRun& run) {
    const Shape index = coordinates_of(run.index, positions.shape());
    return std::accumulate(index.begin(), index.end(), std::uint64_t{0}) % 2;
  };
  const std::vector<MismatchRun>& runs = positions.runs();
  // A diagonal has one colour too.
  return runs.size() >= 32 &&
         static_cast<double>(runs.size()) * positions.weight() >
             static_cast<double>(element_count(positions.shape())) / 8 &&
         std::all_of(runs.begin(), runs.end(), [&](const MismatchRun& run) {
           return run.length == 1 && colour(run) == colour(runs[0]);
         });
}

}  // namespace assay::findings
