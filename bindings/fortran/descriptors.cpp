// Turns Fortran's arguments, which come as C descriptors, into checks and scopes.

#include ASSAY_FORTRAN_BINDING_H
#include <assay/assay.h>

#include <algorithm>

#include "../cpp/recorded.hpp"
#include "core/fail.hpp"
#include "core/text.hpp"
#include "device/resident_array.hpp"
#include "process/hooks.hpp"
#include "store/convert.hpp"

namespace assay::fortran {

// These two mirror the types in assay.F90. C arrays keep the standard library out of the recorded ABI.
// NOLINTBEGIN(modernize-avoid-c-arrays)
struct AxisList {
  int count;
  std::int64_t values[Axes::kMaxSize];
};

struct GivenLayout {
  AxisList global, first, ghosts, ghosts_low, ghosts_high, shared_high;
  AxisList halo, halo_corners, periodic_axes, periodic_flags;
  AxisList reserved[4];
};
// NOLINTEND(modernize-avoid-c-arrays)

namespace {

using Argument = const CFI_cdesc_t*;

std::string_view trimmed(Argument text) {
  const std::string_view padded(static_cast<const char*>(text->base_addr), text->elem_len);
  return padded.substr(0, padded.find_last_not_of(' ') + 1);
}

NumberFormat real_format(int kind) {
  switch (kind) {
    case 4: return kF32;
    case 8: return kF64;
    case 10: return kF80;
    case 16: return kF128;
    default: fail("Assay does not know reals of kind {}", kind);
  }
}

DataType type_of(Argument array) {
  const int kind = array->type >> CFI_type_kind_shift;
  const std::size_t size = array->elem_len;
  switch (array->type & CFI_type_mask) {
    case CFI_type_Integer: return number_type(integer_format(true, size));
    case CFI_type_Real: return number_type(real_format(kind));
    case CFI_type_Complex: return complex_type(real_format(kind));
    case CFI_type_Logical:
      return {.kind = DataType::Kind::Bool, .size = size, .number = integer_format(false, size)};
    case CFI_type_Character:
      if (kind != 1 && size > 0) return opaque_type(size, "UCS-4");
      return {.kind = DataType::Kind::String,
              .size = std::max<std::size_t>(size, 1),
              .text = DataType::Text::SpacePadded};
    default: fail("it is of a derived type; check its components one by one");
  }
}

/// In Fortran's order.
Axes shape_of(Argument array) {
  Axes shape;
  for (const CFI_dim_t& axis : std::span(array->dim, static_cast<std::size_t>(array->rank))) {
    if (axis.extent == -1 && &axis == &array->dim[array->rank - 1])
      fail("an assumed-size array has no known length; give a section, such as a(:, 1:n)");
    shape.push_back(std::max<CFI_index_t>(axis.extent, 0));
  }
  return shape;
}

Axes strides_of(Argument array) {
  Axes strides;
  for (const CFI_dim_t& axis : std::span(array->dim, static_cast<std::size_t>(array->rank)))
    strides.push_back(axis.sm);
  return strides;
}

Axes axes_from(const AxisList& list, std::string_view what, std::size_t rank) {
  if (list.count < 0) fail("the layout's {} must be integers", what);
  if (list.count != 0 && std::cmp_not_equal(list.count, rank))
    fail("the layout's {} has {} values, for an array of rank {}", what, list.count, rank);
  return std::span(list.values).first(static_cast<std::size_t>(list.count));
}

std::int64_t number_from(const AxisList& list, std::string_view what) {
  return list.count == 0 ? 0 : axes_from(list, what, 1)[0];
}

/// From 0.
Axes periodic_axes(const GivenLayout& given, std::size_t rank) {
  Axes axes;
  const Axes flags = axes_from(given.periodic_flags, "periodic", rank);
  for (std::size_t axis = 0; axis < flags.size(); ++axis) {
    if (flags[axis] != 0) axes.push_back(axis);
  }
  const auto count = std::min(static_cast<std::size_t>(std::max(given.periodic_axes.count, 0)), rank);
  for (const std::int64_t axis : axes_from(given.periodic_axes, "periodic", count)) {
    if (axis < 1 || std::cmp_greater(axis, rank))
      fail("the layout's periodic lists axis {}, and the array's axes count from 1 to {}", axis, rank);
    axes.push_back(axis - 1);
  }
  return axes;
}

void add_layout(const GivenLayout& given, const Axes& shape, Layout& layout) {
  layout.global = axes_from(given.global, "global", shape.size());
  layout.offset = axes_from(given.first, "first", shape.size());
  layout.ghosts = number_from(given.ghosts, "ghosts");
  layout.halo = number_from(given.halo, "halo");
  layout.halo_corners = number_from(given.halo_corners, "halo_corners") != 0;
  layout.periodic = periodic_axes(given, shape.size());
  layout.ghosts_low = axes_from(given.ghosts_low, "ghosts_low", shape.size());
  layout.ghosts_high = axes_from(given.ghosts_high, "ghosts_high", shape.size());
  layout.shared_high = axes_from(given.shared_high, "shared_high", shape.size());
  const auto layers = [&](const Axes& side, std::size_t axis) {
    return side.empty() ? std::int64_t{layout.ghosts} : side[axis];
  };
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    if (!layout.offset.empty()) --layout.offset[axis];
    layout.extent[axis] -= layers(layout.ghosts_low, axis) + layers(layout.ghosts_high, axis);
    if (layout.extent[axis] < 0 && shape[axis] > 0)
      fail("axis {} has {} cells, which is fewer than its ghosts", axis + 1, shape[axis]);
    layout.extent[axis] = std::max<std::int64_t>(layout.extent[axis], 0);
  }
}

/// Keeps dense copies of lists that are sections.
class Lists {
 public:
  Integers dense(Argument list, std::string_view what, const Axes& wanted, void* stream) {
    if (list == nullptr) return {};
    const DataType type = type_of(list);
    const Axes shape = shape_of(list);
    if (!is_numeric(type) || type.number.is_float())
      fail("{} must be integer or logical, not {}", what, type.name());
    if (!std::equal(shape.begin(), shape.end(), wanted.begin(), wanted.end())) {
      const IndexStyle style{.base = 1};
      fail("{} has the shape {}, and needs {}", what, style.shape_text(shape_from(shape, what)),
           style.shape_text(shape_from(wanted, what)));
    }
    const Shape extent = reversed(shape_from(shape, what));
    const Axes strides = strides_of(list);
    const ArrayPtr& array = arrays_.emplace_back(device::resident_array(
        {type, extent}, list->base_addr, 0,
        {std::make_reverse_iterator(strides.end()), std::make_reverse_iterator(strides.begin())}, {stream}));
    // An empty list must still not be null, which would mean none.
    if (element_count(extent) == 0) return {list, type.size, true};
    return {readers_.emplace_back(array->reader(0))->read(whole(extent)), type.size, true};
  }

 private:
  std::vector<ArrayPtr> arrays_;
  std::vector<std::unique_ptr<Reader>> readers_;
};

template <class T>
std::optional<T> scalar(Argument given, std::string_view what) {
  if (given == nullptr) return std::nullopt;
  try {
    if (given->rank != 0) fail("it must be a scalar");
    const DataType from = type_of(given);
    const DataType to = data_type_of(element_type_of<T>());
    check_convertible(from, to);
    T value{};
    convert(1, from, static_cast<const std::byte*>(given->base_addr), to,
            reinterpret_cast<std::byte*>(&value));
    return value;
  } catch (const Error& error) {
    fail("{}: {}", what, error.what());
  }
}

void* handle_in(void* const* given) { return given != nullptr ? *given : nullptr; }

bool is_contiguous(Argument array) {
  const Axes strides = strides_of(array);
  return is_dense(reversed(shape_from(shape_of(array), "its shape")),
                  {std::make_reverse_iterator(strides.end()), std::make_reverse_iterator(strides.begin())},
                  array->elem_len);
}

void check_as(CheckRole role, Argument name, Argument array, const GivenLayout* layout, Argument mask,
              Argument ids, Argument owned, Argument atol, Argument rtol, Argument scaled, Argument ulp,
              Argument rel_l2, Argument bits, Argument forbid_nan, Argument allow_type_change, Argument file,
              const int* line, void* const* stream, void* const* opencl_buffer, void* const* opencl_queue) {
  Lists lists;
  char blank = ' ';  // It stands in for strings of no length, and an input may write to it.
  const std::string source_file(file != nullptr ? trimmed(file) : "");
  capture::check({trimmed(name), source_file.c_str(), line != nullptr ? *line : 0}, [&] {
    const Axes shape = shape_of(array);
    const auto flag = [](Argument given, std::string_view what) {
      return scalar<std::uint64_t>(given, what).value_or(0) != 0;
    };
    capture::Call call{
        .data = array->base_addr,
        .type = type_of(array),
        .layout = {.extent = shape,
                   .strides = strides_of(array),
                   .order = Order::Fortran,
                   .element_stride_bytes = shape.empty() ? 0 : 1},
        .is_whole = layout == nullptr,
        .limits = {scalar<double>(atol, "atol"), scalar<double>(rtol, "rtol"),
                   scalar<double>(scaled, "scaled"), scalar<std::uint64_t>(ulp, "ulp"),
                   scalar<double>(rel_l2, "rel_l2"), flag(bits, "bits"), flag(forbid_nan, "forbid_nan"),
                   flag(allow_type_change, "allow_type_change")},
        .index_base = 1,
        .access = {handle_in(stream), handle_in(opencl_queue)},
        .role = role};
    if ((opencl_buffer == nullptr) != (call.access.opencl_queue == nullptr))
      fail("opencl_buffer and opencl_queue go together");
    if (opencl_buffer != nullptr && !is_contiguous(array))
      fail("with opencl_buffer, its array gives the shape, and must be contiguous");
    if (opencl_buffer != nullptr) call.data = handle_in(opencl_buffer);
    if (array->elem_len == 0) {
      call.data = &blank;
      for (std::size_t axis = 0; axis < shape.size(); ++axis) call.layout.strides[axis] = 0;
    }
    if (layout != nullptr) add_layout(*layout, shape, call.layout);
    if (ids != nullptr && (layout == nullptr || shape.empty()))
      fail("ids need an array, and a layout with its global shape");
    const Axes rows = shape.empty() ? Axes() : Axes{shape[shape.size() - 1]};
    call.layout.mask = lists.dense(mask, "mask", shape, call.access.stream);
    call.layout.ids = lists.dense(ids, "ids", rows, call.access.stream);
    call.layout.owned = lists.dense(owned, "owned", rows, call.access.stream);
    return call;
  });
}

}  // namespace

#define ASSAY_CHECK_FOR_FORTRAN(function, role)                                                              \
  extern "C" ASSAY_API void function(                                                                        \
      Argument name, Argument array, const GivenLayout* layout, Argument mask, Argument ids, Argument owned, \
      Argument atol, Argument rtol, Argument scaled, Argument ulp, Argument rel_l2, Argument bits,           \
      Argument forbid_nan, Argument allow_type_change, Argument file, const int* line, void* const* stream,  \
      void* const* opencl_buffer, void* const* opencl_queue) {                                               \
    if (!ASSAY_IS_ON()) return;                                                                              \
    check_as(role, name, array, layout, mask, ids, owned, atol, rtol, scaled, ulp, rel_l2, bits, forbid_nan, \
             allow_type_change, file, line, stream, opencl_buffer, opencl_queue);                            \
  }

ASSAY_CHECK_FOR_FORTRAN(assay_fortran_check, CheckRole::Check)
ASSAY_CHECK_FOR_FORTRAN(assay_fortran_input, CheckRole::Input)
ASSAY_CHECK_FOR_FORTRAN(assay_fortran_output, CheckRole::Output)

extern "C" ASSAY_API void assay_fortran_scope_begin(Argument name, Argument file, const int* line) {
  if (!ASSAY_IS_ON()) return;
  const std::string source_file(file != nullptr ? trimmed(file) : "");
  capture::scope_begin({trimmed(name), source_file.c_str(), line != nullptr ? *line : 0});
}

/// `lengths` has room for any rank. Returns the rank, or 0 if the run has been failed.
extern "C" ASSAY_API int assay_fortran_recorded_shape(const char* path, int* lengths) {
  const Axes shape = bindings::recorded_axes(path, Order::Fortran).value_or(Axes());
  for (const std::int64_t length : shape) {
    if (!std::in_range<int>(length)) {
      capture::fail_run(fmt::format("{} has an axis of {} cells, which is too long for a default integer",
                                    printable(path), length));
      return 0;
    }
    *lengths++ = static_cast<int>(length);
  }
  return static_cast<int>(shape.size());
}

}  // namespace assay::fortran
