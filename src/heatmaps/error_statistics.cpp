#include "heatmaps/error_statistics.hpp"

#include <algorithm>

namespace assay::heatmaps {

void SizeCounts::merge(const SizeCounts& other) {
  for (std::size_t bin = 0; bin < passing_.size(); ++bin) {
    passing_[bin] += other.passing_[bin];
    failing_[bin] += other.failing_[bin];
  }
  equal_ += other.equal_;
  unsized_ += other.unsized_;
  unmatched_ += other.unmatched_;
}

ErrorHistogram SizeCounts::histogram(bool of_limit, std::uint64_t total) const {
  constexpr int kBias = 1023;
  const auto is_empty = [&](std::size_t bin) { return passing_[bin] == 0 && failing_[bin] == 0; };
  std::size_t first = 0;
  std::size_t end = passing_.size();
  while (end > 0 && is_empty(end - 1)) --end;
  while (first < end && is_empty(first)) ++first;
  ErrorHistogram histogram{of_limit, static_cast<int>(first) - kBias, {}, {}, equal_, unsized_, unmatched_};
  std::uint64_t seen = equal_ + unsized_ + unmatched_;
  for (std::size_t bin = first; bin < end; ++bin) {
    histogram.passing.push_back(passing_[bin]);
    histogram.failing.push_back(failing_[bin]);
    seen += passing_[bin] + failing_[bin];
  }
  histogram.unseen = total - std::min(total, seen);
  return histogram;
}

void WorstValues::offer(const WorstValue& value) {
  if (!takes(value)) return;
  std::size_t place = all_.size() - 1;
  for (; place > 0 && value.beats(all_[place - 1]); --place) all_[place] = all_[place - 1];
  all_[place] = value;
}

}  // namespace assay::heatmaps
