#include "findings/observations.hpp"

#include <cmath>
#include <limits>

#include "findings/cell_reader.hpp"

namespace assay::findings {
namespace {

constexpr double kUnknown = std::numeric_limits<double>::quiet_NaN();

bool can_be_previous(const FailureContext& context) {
  if (!context.previous || context.previous->info().shapeless) return false;
  const ArrayInfo& info = context.previous->info();
  return info.shape == context.shape &&
         info.type.kind == (context.is_complex ? DataType::Kind::Complex : DataType::Kind::Number);
}

/// `runs` are in order.
bool is_in_runs(std::uint64_t index, const std::vector<MismatchRun>& runs) {
  const auto found = std::partition_point(
      runs.begin(), runs.end(), [&](const MismatchRun& run) { return run.index + run.length <= index; });
  return found != runs.end() && found->index <= index;
}

/// Along an axis or a diagonal of two axes.
bool has_neighbour(std::uint64_t index, const MismatchPositions& positions) {
  const Shape& shape = positions.shape();
  const auto steps_from = [&](std::uint64_t from, std::size_t end_axis, auto visit) {
    std::uint64_t stride = 1;
    for (std::size_t axis = shape.size(); axis-- > 0; stride *= shape[axis]) {
      const std::uint64_t at = from / stride % shape[axis];
      if (axis < end_axis &&
          ((at > 0 && visit(from - stride, axis)) || (at + 1 < shape[axis] && visit(from + stride, axis))))
        return true;
    }
    return false;
  };
  const auto fails = [&](std::uint64_t cell, std::size_t /*axis*/) {
    return is_in_runs(cell, positions.runs());
  };
  return steps_from(index, shape.size(), [&](std::uint64_t next, std::size_t axis) {
    return fails(next, axis) || steps_from(next, axis, fails);
  });
}

}  // namespace

double ObservedCell::error() const {
  return is_finite(candidate - reference) ? size_of(candidate - reference)
                                          : std::numeric_limits<double>::infinity();
}

double ObservedCell::change() const {
  return is_finite(reference - previous) ? size_of(reference - previous) : 0;
}

Observations::Observations(const Evidence& evidence, const FailureContext& context)
    : context_(context), typical_magnitude_(evidence.typical_magnitude), positions_(context.shape, {}, 1) {
  if (const std::optional<Errors>& errors = context.result.errors) {
    scale_ = static_cast<double>(errors->max_reference);
    largest_error_ = static_cast<double>(errors->max_abs);
  }
  if (!has_only_a_norm(context.result.limits)) tolerance_ = tolerance_for(context.result.limits, scale_);
  // The cells were then sampled with the rearrangement undone.
  if (!evidence.rearrangements.empty()) return;
  evidence.for_each_group([&](const MismatchGroup& group) {
    largest_mismatch_ = std::max(largest_mismatch_, group.largest_error);
  });
  const bool only_large = !is_narrow(context.epsilon) &&
                          (largest_mismatch_ > accumulated_rounding(context.epsilon) * scale_ ||
                           context.result.nonfinite_mismatches + context.result.fill_mismatches > 0);
  take_cells(evidence, only_large);
  take_positions(evidence, only_large);
  if (positions_.cells() > 0 && !context.is_keyed)
    confinement_ = find_confinement(positions_, context.blocks);
  // Bands that cover much of the array would hold the mismatches of any fault.
  if (confinement_ && confinement_->share_of(context.shape) > 0.6) confinement_.reset();
  if (can_be_previous(context) && !context.run.follows_a_failure && !cells_.empty()) read_previous();
}

void Observations::take_cells(const Evidence& evidence, bool only_large) {
  CellSample sample = evidence.large_cells;
  if (!only_large) sample.merge(evidence.small_cells);
  for (const SampledCell& cell : sample.cells)
    cells_.push_back({cell.index, cell.reference, cell.candidate, kUnknown});
  // Each piece called its errors large beside its own largest value, which may be far below the array's.
  const double least = only_large ? accumulated_rounding(context_.epsilon) * scale_ : 0;
  std::erase_if(cells_, [&](const ObservedCell& cell) { return cell.error() < least; });
  count_ = cells_.empty() ? 0
                          : static_cast<std::uint64_t>(std::round(static_cast<double>(sample.count) *
                                                                  ratio(cells_.size(), sample.cells.size())));
  std::sort(cells_.begin(), cells_.end(),
            [](const ObservedCell& a, const ObservedCell& b) { return a.index < b.index; });
}

void Observations::take_positions(const Evidence& evidence, bool only_large) {
  if (context_.shape.empty() || ratio(count_, element_count(context_.shape)) > 0.9) return;
  const double least = only_large ? accumulated_rounding(context_.epsilon) * scale_ : 0;
  // Runs of cells that are not finite have an error of 0.
  const auto is_noise = [&](double error) { return error > 0 && error < least; };
  MismatchGroup all;
  evidence.for_each_group([&](const MismatchGroup& group) {
    if (group.count > 0 && !is_noise(group.largest_error)) all.merge(group);
  });
  if (all.has_unplaced) return;
  std::erase_if(all.runs, [&](const MismatchRun& run) { return is_noise(run.error); });
  std::sort(all.runs.begin(), all.runs.end(),
            [](const MismatchRun& a, const MismatchRun& b) { return a.index < b.index; });
  positions_ = {context_.shape, std::move(all.runs), std::ldexp(1.0, all.min_sample_level)};
}

void Observations::read_previous() {
  std::vector<std::uint64_t> indices;
  indices.reserve(cells_.size());
  for (const ObservedCell& cell : cells_) indices.push_back(cell.index);
  const std::vector<Number> values = read_cells(*context_.previous, indices);
  const auto known = static_cast<std::size_t>(std::count_if(values.begin(), values.end(), is_finite));
  // Those that were not read are a random choice, so the rest still stand for all.
  has_previous_ = known >= std::min<std::size_t>(cells_.size(), 8);
  if (!has_previous_) return;
  for (std::size_t i = 0; i < cells_.size(); ++i) cells_[i].previous = values[i];
  std::erase_if(cells_, [](const ObservedCell& cell) { return !is_finite(cell.previous); });
}

double Observations::limit_at(double magnitude) const { return tolerance_.bound_at(magnitude); }

double Observations::noise_in(const ObservedCell& cell) const {
  const double magnitude = size_of(has_previous_ ? cell.previous : cell.reference);
  return kRoundingUlps * context_.epsilon * scale_ + (context_.run.is_resynced ? 0 : limit_at(magnitude));
}

bool Observations::stands_clear_of_limit() const {
  constexpr double kClear = 30;
  return largest_mismatch_ >= largest_error_ / 2 &&
         std::any_of(cells_.begin(), cells_.end(), [&](const ObservedCell& cell) {
           return !is_finite(cell.reference) || cell.error() > kClear * limit_at(size_of(cell.reference));
         });
}

bool Observations::are_scattered() const {
  return positions_.cells() > 0 && !positions_.is_sample() &&
         share_where([&](const ObservedCell& cell) { return !has_neighbour(cell.index, positions_); }) >= 0.7;
}

bool Observations::fill_a_box() const {
  if (positions_.cells() == 0) return false;
  const Box box = positions_.bounding_box();
  std::size_t cut_axes = 0;
  bool reaches_an_end = false;
  for (std::size_t axis = 0; axis < box.extent.size(); ++axis) {
    if (box.extent[axis] == context_.shape[axis]) continue;
    if (box.extent[axis] <= kThinBand) return false;
    ++cut_axes;
    Shape ends = seams_across(axis, context_.blocks);
    ends.insert(ends.end(), {0, context_.shape[axis]});
    for (const std::uint64_t end : ends)
      reaches_an_end = reaches_an_end || end == box.start[axis] || end == end_of(box, axis);
  }
  // Along a single axis, any stretch of cells is a box.
  if (cut_axes == 1 && !reaches_an_end) return false;
  return ratio(count_, element_count(box.extent)) >= 0.95;
}

const std::vector<ControlCell>& Observations::controls() const {
  if (controls_) return *controls_;
  std::vector<ControlCell>& controls = controls_.emplace();
  if (!context_.reference) return controls;
  const std::vector<std::uint64_t> indices = representative_cells(context_.shape);
  const std::vector<Number> now = read_cells(*context_.reference, indices);
  const std::vector<Number> before =
      has_previous_ ? read_cells(*context_.previous, indices) : std::vector<Number>();
  for (std::size_t i = 0; i < indices.size(); ++i) {
    const bool follows = i > 0 && indices[i] == indices[i - 1] + 1 && indices[i] % context_.shape.back() != 0;
    const Number change = now[i] - (has_previous_ ? before[i] : follows ? now[i - 1] : now[i]);
    if (is_finite(change)) controls.push_back({indices[i], size_of(now[i]), size_of(change)});
  }
  return controls;
}

}  // namespace assay::findings
