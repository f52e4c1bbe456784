#include "align/reshape.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>

#include "core/derived_array.hpp"
#include "core/fail.hpp"
#include "core/gather.hpp"

namespace assay {
namespace {

ArrayPtr without_margins(const ArrayPtr& array, const Crop& crop) {
  const Shape& shape = array->info().shape;
  if (!crop.on_every_axis && crop.widths.size() != shape.size())
    fail("crop lists {} axes, and the array has the shape [{}]", crop.widths.size(), fmt::join(shape, ","));
  Box box = whole(shape);
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    const auto [low, high] = crop.widths[crop.on_every_axis ? 0 : axis];
    if (low + high >= shape[axis])
      fail("crop leaves nothing of axis {} of the shape [{}]", axis, fmt::join(shape, ","));
    box.start[axis] = low;
    box.extent[axis] -= low + high;
  }
  if (box.extent == shape) return array;
  return located(in_chunks(cropped(array, box), array->info().chunk),
                 [array, start = box.start](Shape index) {
                   for (std::size_t axis = 0; axis < index.size(); ++axis) index[axis] += start[axis];
                   return array->locate(std::move(index));
                 });
}

ArrayPtr flipped(const ArrayPtr& array, const std::vector<std::uint64_t>& axes) {
  const Shape& shape = array->info().shape;
  if (!axes.empty() && axes.back() >= shape.size())
    fail("flip lists the axis {}, and the array has the shape [{}]", axes.back(), fmt::join(shape, ","));
  std::vector<IndexMap> maps;
  maps.reserve(shape.size());
  for (std::size_t axis = 0; axis < shape.size(); ++axis)
    maps.push_back(std::ranges::count(axes, axis) > 0 ? IndexMap::reversal(shape[axis])
                                                      : IndexMap::identity(shape[axis]));
  return gathered(array, maps);
}

}  // namespace

std::vector<std::size_t> axes_after(const Reading& reading, std::size_t rank) {
  const Transpose transpose = reading.transpose.value_or(Transpose());
  std::vector<std::size_t> axes(rank);
  std::iota(axes.begin(), axes.end(), 0);
  if (transpose.reverses) std::reverse(axes.begin(), axes.end());
  if (transpose.axes.empty() || rank == 0) return axes;
  if (transpose.axes.size() != rank)
    fail("transpose lists {} axes, and the array has {}", transpose.axes.size(), rank);
  return {transpose.axes.begin(), transpose.axes.end()};
}

std::vector<Axis> reshaped(const std::vector<Axis>& stored, const Reading& reading) {
  std::vector<Axis> axes;
  for (const std::size_t from : axes_after(reading, stored.size())) {
    const std::size_t to = axes.size();
    Reading along;
    if (reading.flip && std::ranges::count(*reading.flip, to) > 0) along.flip = {0};
    if (reading.crop && (reading.crop->on_every_axis || to < reading.crop->widths.size()))
      along.crop = {{reading.crop->widths[reading.crop->on_every_axis ? 0 : to]}};
    Axis& axis = axes.emplace_back(stored[from]);
    if (axis.values) axis.values = reshaped(axis.values, along);
  }
  return axes;
}

ArrayPtr reshaped(ArrayPtr array, const Reading& reading) {
  if (array->info().shape.empty()) return array;
  array = transposed(array, axes_after(reading, array->info().shape.size()));
  if (reading.flip) array = flipped(array, *reading.flip);
  return reading.crop && array->info().count() > 0 ? without_margins(array, *reading.crop) : array;
}

}  // namespace assay
