#include "findings/positions.hpp"

#include <algorithm>
#include <cmath>

namespace assay::findings {

std::uint64_t Stripes::flags(std::uint64_t first, std::uint64_t count) const {
  std::uint64_t bits = 0;
  const auto add = [&](std::uint64_t start, std::uint64_t end, std::uint64_t origin) {
    if (end > origin) bits |= low_bits(end - origin) & ~low_bits(std::max(start, origin) - origin);
  };
  if (period > 0) {
    const std::uint64_t origin = (first + period - spans[0].start) % period;
    for (std::uint64_t start = 0; start < origin + count; start += period)
      add(start, start + spans[0].length, origin);
  } else {
    auto span =
        std::partition_point(spans.begin(), spans.end(), [&](Interval one) { return one.end() <= first; });
    for (; span != spans.end() && span->start < first + count; ++span) add(span->start, span->end(), first);
  }
  return bits & low_bits(count);
}

CellSet CellSet::of(const Box& box) {
  CellSet pattern{.needed = box.start.size()};
  for (std::size_t axis = 0; axis < box.start.size(); ++axis)
    pattern.stripes.push_back({axis, {{box.start[axis], box.extent[axis]}}});
  return pattern;
}

Profile::Profile(const std::vector<Level>& parts, std::uint64_t length) : length_(length) {
  // Changes of height wrap around to subtract.
  std::vector<std::pair<std::uint64_t, std::uint64_t>> changes;
  if (length <= 8 * parts.size()) {
    Shape dense(length + 1);
    for (const Level& part : parts) {
      dense[part.span.start] += part.height;
      dense[part.span.end()] -= part.height;
    }
    for (std::uint64_t i = 0; i <= length; ++i) {
      if (dense[i] != 0) changes.emplace_back(i, dense[i]);
    }
  } else {
    for (const Level& part : parts) {
      changes.emplace_back(part.span.start, part.height);
      changes.emplace_back(part.span.end(), -part.height);
    }
    std::stable_sort(changes.begin(), changes.end(), [](auto& a, auto& b) { return a.first < b.first; });
  }
  std::uint64_t height = 0;
  std::uint64_t from = 0;
  for (const auto& [at, change] : changes) {
    if (at > from && height > 0) levels_.push_back({{from, at - from}, height});
    height += change;
    from = at;
  }
}

std::uint64_t Profile::at(std::uint64_t coordinate) const {
  const auto level = std::partition_point(levels_.begin(), levels_.end(),
                                          [&](const Level& one) { return one.span.end() <= coordinate; });
  return level != levels_.end() && level->span.start <= coordinate ? level->height : 0;
}

namespace {

/// The lowest height at which the weights of the levels so far pass `wanted`.
template <class Weight>
double height_at(std::vector<Profile::Level> levels, std::uint64_t wanted, Weight weight) {
  const auto lower = [](const auto& a, const auto& b) { return a.height < b.height; };
  if (!std::is_sorted(levels.begin(), levels.end(), lower)) std::sort(levels.begin(), levels.end(), lower);
  for (const Profile::Level& level : levels) {
    if (weight(level) > wanted) return static_cast<double>(level.height);
    wanted -= weight(level);
  }
  return 0;
}

}  // namespace

double Profile::background() const {
  std::uint64_t empty = length_;
  for (const Level& level : levels_) empty -= level.span.length;
  if (empty > length_ / 4) return 0;
  return height_at(levels_, length_ / 4 - empty, [](const Level& level) { return level.span.length; });
}

double Profile::typical() const {
  const auto cells_of = [](const Level& level) { return level.span.length * level.height; };
  std::uint64_t cells = 0;
  for (const Level& level : levels_) cells += cells_of(level);
  return height_at(levels_, cells / 2, cells_of);
}

std::vector<Profile::Peak> Profile::peaks(double height, std::uint64_t bridged) const {
  std::vector<Peak> found;
  for (const Level& level : levels_) {
    if (static_cast<double>(level.height) <= height) continue;
    if (found.empty() || level.span.start > found.back().span.end() + bridged)
      found.push_back({{level.span.start, 0}, 0});
    found.back().span.length = level.span.end() - found.back().span.start;
    found.back().cells += level.span.length * level.height;
  }
  return found;
}

MismatchPositions::MismatchPositions(Shape shape, std::vector<MismatchRun> runs, double weight)
    : shape_(std::move(shape)), strides_(shape_.size(), 1), runs_(std::move(runs)), weight_(weight) {
  for (std::size_t axis = shape_.size(); axis-- > 1;) strides_[axis - 1] = strides_[axis] * shape_[axis];
  for (std::size_t axis = 0; axis < shape_.size(); ++axis) row_axis_ = shape_[axis] > 1 ? axis : row_axis_;
  for (const MismatchRun& run : runs_) cells_ += run.length;
}

double MismatchPositions::correlated_cells(std::size_t axis) const {
  if (!is_sample()) return 1;
  const double per_word = 64 * weight_ * ratio(cells_, element_count(shape_));
  return axis == row_axis_ ? std::max(per_word / static_cast<double>(shape_[axis]), 1.0)
                           : std::max(per_word, ratio(cells_, runs_.size()));
}

Profile MismatchPositions::profile(std::size_t axis) const {
  std::vector<Profile::Level> parts;
  parts.reserve(runs_.size());
  for (const MismatchRun& run : runs_) {
    const std::uint64_t start = coordinate(run, axis);
    parts.push_back(axis == row_axis_ ? Profile::Level{{start, run.length}, 1}
                                      : Profile::Level{{start, 1}, run.length});
  }
  return {parts, shape_[axis]};
}

Box MismatchPositions::bounding_box() const {
  Box box{shape_, Shape(shape_.size(), 0)};
  for (std::size_t axis = 0; axis < shape_.size(); ++axis) {
    std::uint64_t end = 0;
    for (const MismatchRun& run : runs_) {
      const std::uint64_t start = coordinate(run, axis);
      box.start[axis] = std::min(box.start[axis], start);
      end = std::max(end, start + (axis == row_axis_ ? run.length : 1));
    }
    box.extent[axis] = end - box.start[axis];
  }
  return box;
}

std::uint64_t MismatchPositions::flags(const MismatchRun& run, const CellSet& pattern) const {
  std::size_t met = 0;
  const Stripes* along = nullptr;
  for (const Stripes& stripes : pattern.stripes) {
    if (stripes.axis == row_axis_) {
      along = &stripes;
    } else {
      met += stripes.flags(coordinate(run, stripes.axis), 1);
    }
  }
  if (met >= pattern.needed) return low_bits(run.length);
  return along != nullptr && met + 1 == pattern.needed ? along->flags(coordinate(run, row_axis_), run.length)
                                                       : 0;
}

std::uint64_t MismatchPositions::count_in(const CellSet& pattern) const {
  std::uint64_t count = 0;
  for (const MismatchRun& run : runs_)
    count += static_cast<std::uint64_t>(std::popcount(flags(run, pattern)));
  return count;
}

std::pair<MismatchPositions, MismatchPositions> MismatchPositions::split(const CellSet& pattern) const {
  std::vector<MismatchRun> inside;
  std::vector<MismatchRun> outside;
  for (const MismatchRun& run : runs_) {
    const std::uint64_t bits = flags(run, pattern);
    for (int done = 0; done < run.length;) {
      const std::uint64_t rest = bits >> done;
      const bool is_inside = (rest & 1) != 0;
      const int length =
          std::min(is_inside ? std::countr_one(rest) : std::countr_zero(rest), run.length - done);
      MismatchRun& part = (is_inside ? inside : outside).emplace_back(run);
      part.index += static_cast<std::uint64_t>(done);
      part.length = static_cast<std::uint8_t>(length);
      done += length;
    }
  }
  return {{shape_, std::move(inside), weight_}, {shape_, std::move(outside), weight_}};
}

double negative_log_probability(double count, double expected) {
  return count <= expected ? 0 : count * std::log(count / expected) - count + expected;
}

}  // namespace assay::findings
