#include "core/placement.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

#include "core/fail.hpp"

namespace assay {
namespace {

void check_size(const Axes& axes, std::string_view what) {
  if (axes.size() > Axes::kMaxSize)
    fail("{} has {} axes, and the limit is {}", what, axes.size(), Axes::kMaxSize);
}

/// Puts a layout's lists in the order of files.
class Lists {
 public:
  Lists(const Layout& layout, std::size_t rank) : reversed_(layout.order == Order::Fortran), rank_(rank) {}

  [[nodiscard]] Strides signed_values(const Axes& axes, std::string_view what) const {
    check_size(axes, what);
    if (axes.size() != rank_) fail("{} has {} values for {} axes", what, axes.size(), rank_);
    Strides values(axes.begin(), axes.end());
    if (reversed_) std::reverse(values.begin(), values.end());
    return values;
  }

  [[nodiscard]] Shape counts(const Axes& axes, std::string_view what, std::uint64_t otherwise = 0) const {
    if (axes.empty()) return Shape(rank_, otherwise);  // NOLINT(modernize-return-braced-init-list)
    static_cast<void>(shape_from(axes, what));
    const Strides values = signed_values(axes, what);
    return {values.begin(), values.end()};
  }

 private:
  bool reversed_;
  std::size_t rank_;
};

Addressing addressing(Strides strides, const Shape& ghosts_low) {
  const std::int64_t first = offset_of(ghosts_low, Shape(ghosts_low.size(), 0), strides);
  return {first, std::move(strides)};
}

void check_inside(const Placement& placement, const Strides& offset, bool has_ids) {
  const Box& held = placement.held;
  for (std::size_t axis = has_ids ? 1 : 0; axis < offset.size(); ++axis) {
    if (offset[axis] >= 0 && end_of(held, axis) <= placement.global[axis]) continue;
    const IndexStyle& style = placement.style;
    fail("a block of {} cells at {} reaches outside the array of {}", style.shape_text(held.extent),
         style.index_text(held.start), style.shape_text(placement.global));
  }
}

}  // namespace

std::string IndexStyle::index_text(const Shape& coordinates) const {
  std::vector<std::int64_t> shown(coordinates.begin(), coordinates.end());
  if (reversed) std::reverse(shown.begin(), shown.end());
  for (std::int64_t& coordinate : shown)
    coordinate = static_cast<std::int64_t>(static_cast<std::uint64_t>(coordinate) + base);
  return fmt::format("{}{}{}", base == 0 ? '[' : '(', fmt::join(shown, ","), base == 0 ? ']' : ')');
}

std::string IndexStyle::shape_text(const Shape& shape) const {
  return fmt::format("{}{}{}", base == 0 ? '[' : '(',
                     fmt::join(reversed ? assay::reversed(shape) : shape, ","), base == 0 ? ']' : ')');
}

Shape shape_from(const Axes& lengths, std::string_view what) {
  check_size(lengths, what);
  if (std::any_of(lengths.begin(), lengths.end(), [](std::int64_t length) { return length < 0; }))
    fail("{} has a negative value: {}", what, fmt::join(lengths, ", "));
  return {lengths.begin(), lengths.end()};
}

Placement resolve_layout(const Layout& layout, std::size_t element_bytes, const Shape* stored,
                         std::uint8_t index_base) {
  if (layout.order != Order::C && layout.order != Order::Fortran && layout.order != Order::ColumnMajor)
    fail("{} is not an order of axes", static_cast<int>(layout.order));
  if (layout.ghosts < 0) fail("the layout's ghosts are negative: {}", std::int64_t{layout.ghosts});
  const bool has_ids = layout.ids.data() != nullptr;
  if (layout.global.empty() && stored == nullptr && (has_ids || !layout.offset.empty()))
    fail("a layout with {} needs the global shape", has_ids ? "ids" : "an offset");
  if (has_ids && layout.extent.empty()) fail("a layout with ids needs the block's extent");
  const bool takes_stored = layout.global.empty() && stored != nullptr;
  const Axes& global = layout.global.empty() ? layout.extent : layout.global;
  const std::size_t rank = takes_stored ? stored->size() : global.size();
  const Lists lists(layout, rank);

  Placement placement{.global = takes_stored ? *stored : lists.counts(global, "the shape"),
                      .style = {layout.order == Order::Fortran, index_base}};
  static_cast<void>(byte_count(placement.global, element_bytes));
  if (stored != nullptr && placement.global != *stored) {
    fail("the layout's global shape is {}, and the dataset's is {}",
         placement.style.shape_text(placement.global), placement.style.shape_text(*stored));
  }
  Strides offset =
      layout.offset.empty() ? Strides(rank, 0) : lists.signed_values(layout.offset, "the offset");
  if (has_ids) offset[0] = 0;
  Box& held = placement.held = {{offset.begin(), offset.end()}, lists.counts(layout.extent, "the extent")};
  for (std::size_t axis = 0; layout.extent.empty() && axis < rank; ++axis)
    held.extent[axis] = placement.global[axis] - std::min(held.start[axis], placement.global[axis]);
  // A rank with nothing to give often has an offset past the end.
  if (layout.extent.empty() || element_count(held.extent) > 0) check_inside(placement, offset, has_ids);

  const auto ghosts = static_cast<std::uint64_t>(std::int64_t{layout.ghosts});
  const Shape low = lists.counts(layout.ghosts_low, "ghosts_low", ghosts);
  const Shape high = lists.counts(layout.ghosts_high, "ghosts_high", ghosts);
  const Shape shared = lists.counts(layout.shared_high, "shared_high");
  placement.owned = held;
  Shape allocated = held.extent;
  for (std::size_t axis = 0; axis < rank; ++axis) {
    if (__builtin_add_overflow(allocated[axis], low[axis] + high[axis], &allocated[axis]))
      fail("the layout's ghosts are too wide");
    if (end_of(held, axis) < placement.global[axis])
      placement.owned.extent[axis] -= std::min(shared[axis], held.extent[axis]);
  }
  static_cast<void>(byte_count(allocated, element_bytes));

  const Strides dense = layout.order == Order::ColumnMajor ? column_major_strides(allocated, 1)
                                                           : row_major_strides(allocated, 1);
  Strides strides = layout.strides.empty() ? dense : lists.signed_values(layout.strides, "strides");
  const std::int64_t step = layout.element_stride_bytes != 0 ? std::int64_t{layout.element_stride_bytes}
                                                             : static_cast<std::int64_t>(element_bytes);
  if (layout.strides.empty() && std::cmp_less(std::abs(step), element_bytes))
    fail("element_stride_bytes is {}, and one element has {} bytes", step, element_bytes);
  for (std::int64_t& stride : strides) {
    if (__builtin_mul_overflow(stride, step, &stride)) fail("the layout's strides are too long");
  }
  placement.bytes = addressing(std::move(strides), low);
  placement.mask = addressing(dense, low);
  placement.cells_with_ghosts = element_count(allocated);
  placement.ghosts_low = low;
  placement.ghosts_high = high;
  return placement;
}

}  // namespace assay
