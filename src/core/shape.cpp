#include "core/shape.hpp"

#include <algorithm>
#include <limits>

#include "core/fail.hpp"

namespace assay {
namespace {

constexpr std::uint64_t kMaxCount = std::numeric_limits<std::int64_t>::max();

}  // namespace

Box whole(const Shape& shape) { return {Shape(shape.size(), 0), shape}; }

bool overlap(const Box& first, const Box& second) {
  for (std::size_t axis = 0; axis < first.start.size(); ++axis) {
    const std::uint64_t start = std::max(first.start[axis], second.start[axis]);
    if (start >= std::min(end_of(first, axis), end_of(second, axis))) return false;
  }
  return true;
}

Box intersection(const Box& first, const Box& second) {
  Box result = first;
  for (std::size_t axis = 0; axis < first.start.size(); ++axis) {
    result.start[axis] = std::max(first.start[axis], second.start[axis]);
    result.extent[axis] = std::min(end_of(first, axis), end_of(second, axis)) - result.start[axis];
  }
  return result;
}

bool continues(const Box& first, const Box& second) {
  std::size_t unlike = 0;
  for (std::size_t axis = 0; axis < first.start.size(); ++axis) {
    if (first.start[axis] != second.start[axis] || first.extent[axis] != second.extent[axis])
      unlike += end_of(first, axis) == second.start[axis] ? 1U : 2U;
  }
  return unlike == 1;
}

Box hull(const Box& first, const Box& second) {
  Box result = first;
  for (std::size_t axis = 0; axis < first.start.size(); ++axis) {
    result.start[axis] = std::min(first.start[axis], second.start[axis]);
    result.extent[axis] = std::max(end_of(first, axis), end_of(second, axis)) - result.start[axis];
  }
  return result;
}

std::pair<Box, Box> cut(const Box& box, std::size_t axis, std::uint64_t coordinate) {
  Box low = box;
  Box high = box;
  low.extent[axis] = coordinate - box.start[axis];
  high.start[axis] = coordinate;
  high.extent[axis] -= low.extent[axis];
  return {low, high};
}

std::pair<Box, Box> halves(const Box& box) {
  std::size_t axis = 0;
  while (box.extent[axis] == 1) ++axis;
  return cut(box, axis, box.start[axis] + box.extent[axis] / 2);
}

std::uint64_t element_count(const Shape& shape) {
  if (shape.size() > kMaxRank) fail("the array has {} axes, and the limit is {}", shape.size(), kMaxRank);
  if (std::find(shape.begin(), shape.end(), 0) != shape.end()) return 0;
  std::uint64_t count = 1;
  for (const std::uint64_t length : shape) {
    if (__builtin_mul_overflow(count, length, &count) || count > kMaxCount) {
      fail("the array has more elements than the limit of 2^63");
    }
  }
  return count;
}

std::uint64_t byte_count(const Shape& shape, std::size_t element_bytes) {
  std::uint64_t bytes = 0;
  if (__builtin_mul_overflow(element_count(shape), element_bytes, &bytes) || bytes > kMaxCount) {
    fail("the array has more bytes than the limit of 2^63");
  }
  return bytes;
}

std::uint64_t flat_index(const Shape& coordinates, const Shape& shape) {
  std::uint64_t index = 0;
  for (std::size_t axis = 0; axis < shape.size(); ++axis) index = index * shape[axis] + coordinates[axis];
  return index;
}

Shape coordinates_of(std::uint64_t index, const Shape& shape) {
  Shape coordinates(shape.size());
  for (std::size_t axis = shape.size(); axis-- > 0;) {
    coordinates[axis] = index % shape[axis];
    index /= shape[axis];
  }
  return coordinates;
}

std::uint64_t flat_index_within(const Box& box, std::uint64_t position, const Shape& shape) {
  return flat_index(box.start, shape) + flat_index(coordinates_of(position, box.extent), shape);
}

Shape grow(Shape unit, const Shape& limit, std::uint64_t target, StorageOrder order) {
  for (std::size_t step = 0; step < unit.size(); ++step) {
    const std::size_t axis = order == StorageOrder::ColumnMajor ? step : unit.size() - 1 - step;
    const std::uint64_t slice = element_count(unit) / unit[axis];
    if (limit[axis] > target / slice) {
      unit[axis] *= std::max<std::uint64_t>(target / element_count(unit), 1);
      break;
    }
    unit[axis] = limit[axis];
  }
  return unit;
}

std::uint64_t run_length(const Shape& box, const Shape& shape, StorageOrder order) {
  std::uint64_t run = 1;
  for (std::size_t step = 0; step < box.size(); ++step) {
    const std::size_t axis = order == StorageOrder::ColumnMajor ? step : box.size() - 1 - step;
    run *= box[axis];
    if (box[axis] < shape[axis]) break;
  }
  return run;
}

Grid::Grid(Box region, Shape cell, Shape anchor)
    : region_(std::move(region)), cell_(std::move(cell)), anchor_(std::move(anchor)), counts_(cell_.size()) {
  for (std::size_t axis = 0; axis < cell_.size(); ++axis) {
    counts_[axis] =
        region_.extent[axis] == 0 ? 0 : divide_up(end_of(region_, axis) - anchor_[axis], cell_[axis]);
  }
  size_ = element_count(counts_);
}

Grid Grid::aligned(const Box& region, const Shape& cell) {
  Shape anchor = region.start;
  for (std::size_t axis = 0; axis < cell.size(); ++axis) anchor[axis] -= anchor[axis] % cell[axis];
  return {region, cell, std::move(anchor)};
}

Grid Grid::within(const Box& region, const Shape& cell) { return {region, cell, region.start}; }

Box Grid::operator[](std::uint64_t number) const {
  Box box = region_;
  for (std::size_t axis = cell_.size(); axis-- > 0;) {
    const std::uint64_t start = anchor_[axis] + number % counts_[axis] * cell_[axis];
    number /= counts_[axis];
    box.start[axis] = std::max(start, region_.start[axis]);
    box.extent[axis] = std::min(start + cell_[axis], end_of(region_, axis)) - box.start[axis];
  }
  return box;
}

std::uint64_t Grid::number_of_cell_at(const Shape& coordinates) const {
  std::uint64_t number = 0;
  for (std::size_t axis = 0; axis < cell_.size(); ++axis) {
    number = number * counts_[axis] + (coordinates[axis] - anchor_[axis]) / cell_[axis];
  }
  return number;
}

Grid slices_of(const Box& box, std::size_t element_bytes, std::uint64_t size_bytes) {
  return Grid::within(box, grow(Shape(box.extent.size(), 1), box.extent,
                                std::max<std::uint64_t>(size_bytes / element_bytes, 1)));
}

}  // namespace assay
