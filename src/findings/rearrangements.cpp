#include "findings/rearrangements.hpp"

#include <algorithm>
#include <utility>

#include "core/derived_array.hpp"
#include "findings/rolled.hpp"

namespace assay::findings {
namespace {

using Shift = std::vector<std::int64_t>;
using Order = std::vector<std::size_t>;

/// A rearrangement must leave at most this share of an error.
constexpr double kLeftByRearrangement = 0.01;
constexpr std::int64_t kMaxShift = 16;
constexpr std::size_t kFewestMismatches = 4;

double allowed_error(const Sample& sample, const Sample::Cell& cell) {
  const double error = size_of(cell.candidate - cell.reference);
  return kLeftByRearrangement * (error < sample.spread ? error : sample.spread);
}

/// Tries shifts on the cells whose sources lie in their own windows.
class ShiftSearch {
 public:
  ShiftSearch(const Sample& sample, const Shape& shape, double large_error)
      : sample_(sample), shape_(shape), extent_(sample.windows[0].box.extent), large_error_(large_error) {}

  [[nodiscard]] std::optional<Shift> best() const {
    std::optional<Shift> found;
    double least = 0.5;
    for (const Shift& shift : candidates()) {
      if (const double left = share_left(shift); left < least)
        std::tie(found, least) = std::pair(shift, left);
    }
    return found;
  }

 private:
  /// Those that bring the right value to one of a few mismatches, the shortest first.
  [[nodiscard]] std::vector<Shift> candidates() const {
    constexpr std::size_t kProbes = 8;
    constexpr std::size_t kMaxCandidates = 48;
    std::vector<std::pair<std::int64_t, Shift>> found;
    for (std::size_t probe = 0; probe < kProbes; ++probe) {
      const Sample::Cell& cell =
          sample_.mismatches[(2 * probe + 1) * sample_.mismatches.size() / (2 * kProbes)];
      const std::vector<Number>& references = sample_.windows[cell.window].values[0];
      const double allowed = allowed_error(sample_, cell);
      for (std::size_t source = 0; source < references.size(); ++source) {
        if (!(size_of(references[source] - cell.candidate) <= allowed)) continue;
        const Shift shift = between(source, cell.position);
        std::int64_t length = 0;
        for (const std::int64_t step : shift) length += std::abs(step);
        if (length > 0 && length <= kMaxShift) found.emplace_back(length, shift);
      }
    }
    std::sort(found.begin(), found.end());
    found.erase(std::unique(found.begin(), found.end()), found.end());
    std::vector<Shift> shifts;
    for (std::size_t i = 0; i < std::min(found.size(), kMaxCandidates); ++i)
      shifts.push_back(found[i].second);
    return shifts;
  }

  [[nodiscard]] Shift between(std::uint64_t source, std::uint64_t target) const {
    Shift shift(extent_.size());
    for (std::size_t axis = extent_.size(); axis-- > 0; source /= extent_[axis], target /= extent_[axis]) {
      const auto length = static_cast<std::int64_t>(shape_[axis]);
      const auto step = static_cast<std::int64_t>(target % extent_[axis] - source % extent_[axis]);
      shift[axis] = 2 * step > length ? step - length : 2 * step <= -length ? step + length : step;
    }
    return shift;
  }

  /// Null if it lies outside the window.
  [[nodiscard]] const Number* source_of(const Sample::Cell& cell, const Shift& shift) const {
    std::int64_t source = 0;
    std::int64_t stride = 1;
    for (std::size_t axis = extent_.size(); axis-- > 0;) {
      const auto length = static_cast<std::int64_t>(extent_[axis]);
      const std::int64_t at = static_cast<std::int64_t>(cell.position) / stride % length - shift[axis];
      if (at < 0 || at >= length) return nullptr;
      source += at * std::exchange(stride, stride * length);
    }
    return &sample_.windows[cell.window].values[0][static_cast<std::size_t>(source)];
  }

  /// The mismatches that there would be with the shift undone, as a share of those that there are.
  [[nodiscard]] double share_left(const Shift& shift) const {
    const auto share_wrong = [&](const std::vector<Sample::Cell>& cells, bool of_mismatches) {
      std::size_t tried = 0;
      std::size_t wrong = 0;
      for (const Sample::Cell& cell : cells) {
        const Number* source = source_of(cell, shift);
        if (source == nullptr) continue;
        ++tried;
        const double own = of_mismatches ? 0 : size_of(cell.candidate - cell.reference);
        wrong += are_within(*source, cell.candidate,
                            of_mismatches ? allowed_error(sample_, cell) : large_error_ + own)
                     ? 0U
                     : 1U;
        if (3 * wrong > cells.size()) return 1.0;
      }
      if (of_mismatches && (tried < kFewestMismatches || !is_most(tried - wrong, tried))) return 1.0;
      return tried == 0 ? 0 : static_cast<double>(wrong) / static_cast<double>(tried);
    };
    const double still = share_wrong(sample_.mismatches, true);
    if (still == 1) return still;
    return still + share_wrong(sample_.passes, false) * (1 - sample_.mismatch_share) / sample_.mismatch_share;
  }

  const Sample& sample_;
  const Shape& shape_;
  const Shape& extent_;
  double large_error_;
};

/// On a ramp, a shift is also an offset. Only the cells that come round the end tell them apart.
bool wraps_despite(const Relation& rival, const Shift& shift, const FailedArray& failed, Probe& reference) {
  const Shape& shape = failed.reference->info().shape;
  if (failed.box.extent != shape) return false;
  Shape index(shape.size());
  Shape source(shape.size());
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    index[axis] = shift[axis] < 0 ? shape[axis] - 1 : 0;
    source[axis] = (index[axis] + shape[axis] - static_cast<std::uint64_t>(shift[axis])) % shape[axis];
  }
  const std::unique_ptr<Reader> reader = failed.candidate->reader(0);
  const Number value = Probe(*failed.candidate, *reader)(index);
  return value == reference(source) && !holds(rival, reference(index), value);
}

bool has_swapped_bytes(const Sample& sample) {
  const auto hits = std::count_if(sample.swapped.begin(), sample.swapped.end(), [](const Sample::Cell& cell) {
    return size_of(cell.candidate - cell.reference) <= 1e-4 * size_of(cell.reference) &&
           is_finite(cell.reference);
  });
  return is_most(static_cast<std::size_t>(hits), sample.swapped.size());
}

}  // namespace

std::vector<ProbedCell> cells_to_probe(const Sample& sample, const Box& piece) {
  constexpr std::size_t kProbes = 12;
  std::vector<ProbedCell> cells;
  const std::size_t all = sample.mismatches.size();
  const std::size_t count = std::min(kProbes, all);
  // From the end, since the first window lies at the worst cell, which may have another cause.
  for (std::size_t i = 0; i < count; ++i) {
    const Sample::Cell& cell = sample.mismatches[all - 1 - i * all / count];
    const Box& box = sample.windows[cell.window].box;
    Shape index = coordinates_of(cell.position, box.extent);
    for (std::size_t axis = 0; axis < index.size(); ++axis)
      index[axis] += box.start[axis] + piece.start[axis];
    cells.push_back({std::move(index), cell.candidate, allowed_error(sample, cell)});
  }
  return cells;
}

std::optional<RearrangementGuess> guess_rearrangement(const FailedArray& failed, Reader& reference,
                                                      const Sample& sample, const Relation* rival) {
  if (sample.mismatches.empty()) return std::nullopt;
  std::vector<double> allowed;
  allowed.reserve(sample.mismatches.size());
  for (const Sample::Cell& cell : sample.mismatches) allowed.push_back(allowed_error(sample, cell));
  const double large_error = quantile(std::move(allowed), 0.5);
  if (has_swapped_bytes(sample))
    return RearrangementGuess{{.swaps_bytes = true}, kLeftByRearrangement * sample.spread};
  if (failed.index_in_whole || sample.mismatches.size() < kFewestMismatches) return std::nullopt;

  Probe probe(*failed.reference, reference);
  const std::optional<Shift> shift = ShiftSearch(sample, failed.reference->info().shape, large_error).best();
  if (shift && (rival == nullptr || wraps_despite(*rival, *shift, failed, probe)))
    return RearrangementGuess{{.shift = *shift}, large_error};
  if (rival != nullptr) return std::nullopt;
  const Shape& shape = failed.reference->info().shape;
  const std::optional<Order> axes = find_axes(cells_to_probe(sample, failed.box), probe, shape, shape);
  return axes ? std::optional(RearrangementGuess{{.axes = *axes}, large_error}) : std::nullopt;
}

std::optional<RearrangementGuess> guess_new_axes(const FailedArray& failed) {
  constexpr std::size_t kProbes = 24;
  const Shape& shape = failed.candidate->info().shape;
  const Pair<std::unique_ptr<Reader>> readers{failed.reference->reader(0), failed.candidate->reader(0)};
  Probe reference(*failed.reference, *readers[0]);
  Probe candidate(*failed.candidate, *readers[1]);
  std::vector<ProbedCell> cells;
  std::vector<Number> finite{0};
  const std::uint64_t count = element_count(shape);
  const std::uint64_t stride = divide_up(count, kProbes);
  for (std::uint64_t first = 0; first < count; first += stride) {
    const Shape index = coordinates_of(first + mix_bits(first) % std::min(stride, count - first), shape);
    ProbedCell& cell = cells.emplace_back(ProbedCell{index, candidate(index), 0});
    for (std::size_t axis = 0; axis < index.size(); ++axis) cell.index[axis] += failed.box.start[axis];
    if (is_finite(cell.value)) finite.push_back(cell.value);
  }
  const double large_error = kLeftByRearrangement * spread_of(finite);
  for (ProbedCell& cell : cells) cell.allowed = large_error;
  const std::optional<Order> axes =
      find_axes(cells, reference, failed.reference->info().shape, failed.other_shape);
  return axes ? std::optional(RearrangementGuess{{.axes = *axes}, large_error}) : std::nullopt;
}

Pair<ArrayPtr> undo(const Rearrangement& rearrangement, const FailedArray& failed) {
  ArrayInfo info = failed.candidate->info();
  info.type.big_endian = !info.type.big_endian;
  const ArrayPtr reference = !rearrangement.shift.empty()  ? rolled(failed.reference, rearrangement.shift)
                             : !rearrangement.axes.empty() ? transposed(failed.reference, rearrangement.axes)
                                                           : failed.reference;
  return {cropped(reference, failed.box), rearrangement.swaps_bytes
                                              ? std::make_shared<ForwardingArray>(info, failed.candidate)
                                              : failed.candidate};
}

}  // namespace assay::findings
