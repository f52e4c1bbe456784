#include "common.hpp"

#include "core/data_type.hpp"

namespace assay::c {
namespace {

static_assert(ASSAY_MAX_RANK == Axes::kMaxSize);
static_assert(ASSAY_COMPLEX_LONG_DOUBLE == static_cast<int>(ElementType::ComplexLongDouble));
static_assert(ASSAY_ORDER_COLUMN_MAJOR == static_cast<int>(Order::ColumnMajor));

Integers integers_from(const assay_integers& given, std::string_view what) {
  if (given.data == nullptr) return {};
  const DataType type = data_type_of(type_from(given.type));
  if (type.number.is_float()) fail("the layout's {} must hold integers, not {}", what, type.name());
  return {given.data, type.size, type.number.kind == NumberFormat::Kind::Signed};
}

}  // namespace

Axes axes_from(int rank, const std::int64_t* values) {
  if (rank < 0 || rank > ASSAY_MAX_RANK) fail("the rank must be from 0 to {}, not {}", ASSAY_MAX_RANK, rank);
  if (rank > 0 && values == nullptr) fail("a shape of {} axes has a null pointer", rank);
  Axes axes;
  for (int axis = 0; axis < rank; ++axis) axes.push_back(values[axis]);
  return axes;
}

Layout layout_from(const assay_layout* layout) {
  if (layout == nullptr) fail("the layout is null");
  const assay_layout given = sized(layout, "assay_layout", offsetof(assay_layout, halo));
  if (given.rank == 0 && given.extent[0] != 0) fail("the layout has an extent, but its rank is 0");
  const auto unless_zero = [&](const std::int64_t* values) {
    const Axes axes = axes_from(given.rank, values);
    return std::all_of(axes.begin(), axes.end(), [](std::int64_t value) { return value == 0; }) ? Axes()
                                                                                                : axes;
  };
  Layout result{unless_zero(given.global),
                unless_zero(given.offset),
                axes_from(given.rank, given.extent),
                given.ghosts,
                unless_zero(given.ghosts_low),
                unless_zero(given.ghosts_high),
                unless_zero(given.shared_high),
                unless_zero(given.strides),
                static_cast<Order>(given.order),
                integers_from(given.mask, "mask"),
                integers_from(given.ids, "ids"),
                integers_from(given.owned, "owned"),
                given.element_stride_bytes,
                given.halo,
                given.halo_corners != 0};
  result.partial = given.partial != 0;
  for (int axis = 0; axis < ASSAY_MAX_RANK; ++axis) {
    if (given.periodic[axis] == 0) continue;
    if (axis >= given.rank) fail("the layout has periodic[{}] set, but its rank is {}", axis, given.rank);
    result.periodic.push_back(axis);
  }
  if (given.ghosts != 0 && !(result.ghosts_low.empty() && result.ghosts_high.empty()))
    fail("the layout has both ghosts and ghosts_low or ghosts_high");
  return result;
}

}  // namespace assay::c

void assay_ranks_release(assay_ranks* ranks) { delete ranks; }
