#include "align/reshape.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>

#include "core/derived_array.hpp"
#include "core/fail.hpp"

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

ArrayPtr reshaped(ArrayPtr array, const Reading& reading) {
  if (array->info().shape.empty()) return array;
  array = transposed(array, axes_after(reading, array->info().shape.size()));
  return reading.crop && array->info().count() > 0 ? without_margins(array, *reading.crop) : array;
}

}  // namespace assay
