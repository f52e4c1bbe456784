// Checks of an array that knows its own shape and strides, such as an mdspan, a Kokkos::View or an Eigen
// matrix.

#include <algorithm>
#include <assay/check.hpp>

#include "core/fail.hpp"
#include "process/hooks.hpp"

namespace assay::detail {
namespace {

using OwnAxes = StridedArray<const void>;

/// The layout with the array's strides. Unset unless it describes the same axes, ghosts included.
std::optional<Layout> with_own_strides(Layout layout, const OwnAxes& array) {
  const std::size_t rank = array.shape.size();
  if (!layout.strides.empty() || layout.element_stride_bytes != 0) return std::nullopt;
  for (const Axes* list :
       {&layout.global, &layout.offset, &layout.extent, &layout.ghosts_low, &layout.ghosts_high}) {
    if (!list->empty() && list->size() != rank) return std::nullopt;
  }
  Axes extent;
  for (std::size_t axis = 0; axis < rank; ++axis) {
    const auto layers = [&](const Axes& side) {
      return side.empty() ? std::int64_t{layout.ghosts} : side[axis];
    };
    extent.push_back(array.shape[axis] - layers(layout.ghosts_low) - layers(layout.ghosts_high));
    if (!layout.extent.empty() && layout.extent[axis] != extent[axis]) return std::nullopt;
    if (layout.extent.empty() && !layout.global.empty() && extent[axis] > layout.global[axis])
      return std::nullopt;
  }
  layout.extent = extent;
  layout.strides = array.strides;
  return layout;
}

/// Whether its elements fill one stretch of memory, in any order of the axes.
bool is_contiguous(const OwnAxes& array) {
  std::vector<std::pair<std::int64_t, std::int64_t>> axes;
  for (std::size_t axis = 0; axis < array.shape.size(); ++axis) {
    if (array.shape[axis] == 0) return true;
    if (array.shape[axis] > 1) axes.emplace_back(array.strides[axis], array.shape[axis]);
  }
  std::ranges::sort(axes);
  std::int64_t filled = 1;
  return std::ranges::all_of(
      axes, [&](const auto& axis) { return axis.first == std::exchange(filled, filled * axis.second); });
}

}  // namespace

void check(const CheckName& name, const OwnAxes& array, ElementType type, const Axes* shape,
           const Layout* layout, const Limits& limits, Stream stream, CheckRole role) noexcept {
  capture::check(name, [&] {
    const Shape own_shape = shape_from(array.shape, "its shape");
    capture::Call call{
        .data = array.data,
        .type = data_type_of(type),
        .layout = layout != nullptr ? *layout : Layout{.extent = shape != nullptr ? *shape : array.shape},
        .is_whole = layout == nullptr,
        .limits = limits,
        .access = DeviceAccess().on(stream),
        .role = role};
    if (const std::optional<Layout> indexed = with_own_strides(call.layout, array)) {
      call.layout = *indexed;
    } else if (is_contiguous(array)) {
      call.count =
          element_count(own_shape);  // It is then a range, whose memory the shape or layout describes.
    } else {
      fail("it has the shape {} and is not contiguous, so its {} must describe the same axes",
           IndexStyle().shape_text(own_shape), layout != nullptr ? "layout" : "shape");
    }
    return call;
  });
}

}  // namespace assay::detail
