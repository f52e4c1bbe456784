// Turns the arguments of the Fortran module into calls of the capture library.

#include <assay/assay.h>

#include <algorithm>

#include "../cpp/recorded.hpp"
#include "arguments.hpp"
#include "core/fail.hpp"
#include "core/text.hpp"
#include "process/hooks.hpp"
#include "store/convert.hpp"

namespace assay::fortran {
namespace {

bool is_present(const Argument& given) { return given.category != Category::Absent; }

std::string_view trimmed(const Argument& text) {
  const std::string_view padded(static_cast<const char*>(text.first),
                                static_cast<std::size_t>(text.element_bytes));
  return padded.substr(0, padded.find_last_not_of(' ') + 1);
}

NumberFormat real_format(std::size_t size_bytes) {
  switch (size_bytes) {
    case 4: return kF32;
    case 8: return kF64;
    case 16: return kF128;
    default: fail("Assay does not know reals of {} bytes", size_bytes);
  }
}

DataType type_of(const Argument& array) {
  const auto size = static_cast<std::size_t>(array.element_bytes);
  switch (array.category) {
    case Category::Integer: return number_type(integer_format(true, size));
    case Category::Real: return number_type(real_format(size));
    case Category::ExtendedReal: return number_type(kF80);
    case Category::Complex: return complex_type(real_format(size / 2));
    case Category::ExtendedComplex: return complex_type(kF80);
    case Category::Logical:
      return {.kind = DataType::Kind::Bool, .size = size, .number = integer_format(false, size)};
    case Category::WideCharacter:
      if (size > 0) return opaque_type(size, "UCS-4");
      [[fallthrough]];
    case Category::Character:
      return {.kind = DataType::Kind::String,
              .size = std::max<std::size_t>(size, 1),
              .text = DataType::Text::SpacePadded};
    default: fail("it is of a derived type; check its components one by one");
  }
}

Axes shape_of(const Argument& array) {
  if (array.rank == Argument::kAssumedSize)
    fail("an assumed-size array has no known length; give a section, such as a(:, 1:n)");
  return std::span(array.extents).first(static_cast<std::size_t>(array.rank));
}

Axes strides_of(const Argument& array) {
  return std::span(array.strides_bytes).first(static_cast<std::size_t>(array.rank));
}

/// As files have them.
Strides reversed_strides(const Argument& array) {
  const Axes strides = strides_of(array);
  return {std::make_reverse_iterator(strides.end()), std::make_reverse_iterator(strides.begin())};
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
  const auto count =
      std::min(static_cast<std::size_t>(std::max<std::int64_t>(given.periodic_axes.count, 0)), rank);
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
  layout.partial = number_from(given.partial, "partial") != 0;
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

/// A mask, ids or `owned`. Its strides go to `strides_bytes`.
Integers list_from(const Argument& list, std::string_view what, const Axes& wanted, Strides& strides_bytes) {
  if (!is_present(list)) return {};
  const Axes shape = shape_of(list);
  const DataType type = type_of(list);
  if (!is_numeric(type) || type.number.is_float())
    fail("{} must be integer or logical, not {}", what, type.name());
  if (!std::ranges::equal(shape, wanted)) {
    const IndexStyle style{.base = 1};
    fail("{} has the shape {}, and needs {}", what, style.shape_text(shape_from(shape, what)),
         style.shape_text(shape_from(wanted, what)));
  }
  strides_bytes = reversed_strides(list);
  // An empty list must still not be null, which would mean none.
  return {list.first != nullptr ? list.first : &list, type.size, true};
}

template <class T>
std::optional<T> scalar(const Argument& given, std::string_view what) {
  if (!is_present(given)) return std::nullopt;
  try {
    if (given.rank != 0) fail("it must be a scalar");
    const DataType from = type_of(given);
    const DataType to = data_type_of(element_type_of<T>());
    check_convertible(from, to);
    T value{};
    convert(1, from, static_cast<const std::byte*>(given.first), to, reinterpret_cast<std::byte*>(&value));
    return value;
  } catch (const Error& error) {
    fail("{}: {}", what, error.what());
  }
}

Limits limits_in(const CheckArguments& given) {
  const auto flag = [](const Argument& value, std::string_view what) {
    return scalar<std::uint64_t>(value, what).value_or(0) != 0;
  };
  return {scalar<double>(given.atol, "atol"),     scalar<double>(given.rtol, "rtol"),
          scalar<double>(given.scaled, "scaled"), scalar<std::uint64_t>(given.ulp, "ulp"),
          scalar<double>(given.rel_l2, "rel_l2"), flag(given.bits, "bits"),
          flag(given.forbid_nan, "forbid_nan"),   flag(given.allow_type_change, "allow_type_change")};
}

Mapped mapped_from(const Argument& given) {
  if (!is_present(given)) return Mapped::Default;
  const std::string_view word = trimmed(given);
  if (word != "device" && word != "host")
    fail(R"(mapped must be "device" or "host", not "{}")", printable(word));
  return word == "device" ? Mapped::Device : Mapped::Host;
}

/// `blank` stands in for strings of no length, and an input may write to it.
capture::Call call_from(const CheckArguments& given, char& blank) {
  const Argument& array = given.array;
  const Axes shape = shape_of(array);
  capture::Call call{.data = array.first,
                     .type = type_of(array),
                     .layout = {.extent = shape,
                                .strides = strides_of(array),
                                .order = Order::Fortran,
                                .element_stride_bytes = shape.empty() ? 0 : 1},
                     .is_whole = given.layout == nullptr,
                     .limits = limits_in(given),
                     .index_base = 1,
                     .access = {given.stream, given.opencl_queue, 0, mapped_from(given.mapped)},
                     .role = static_cast<CheckRole>(given.role)};
  if ((given.has_opencl_buffer == 0) != (given.opencl_queue == nullptr))
    fail("opencl_buffer and opencl_queue go together");
  if (given.has_opencl_buffer != 0) {
    if (!is_dense(reversed(shape_from(shape, "its shape")), reversed_strides(array), call.type.size))
      fail("with opencl_buffer, its array gives the shape, and must be contiguous");
    call.data = given.opencl_buffer;
  }
  if (array.element_bytes == 0) {
    call.data = &blank;
    for (std::size_t axis = 0; axis < shape.size(); ++axis) call.layout.strides[axis] = 0;
  }
  if (given.layout != nullptr) add_layout(*given.layout, shape, call.layout);
  if (is_present(given.ids) && (given.layout == nullptr || shape.empty()))
    fail("ids need an array, and a layout with its global shape");
  const Axes rows = shape.empty() ? Axes() : Axes{shape[shape.size() - 1]};
  call.layout.mask = list_from(given.mask, "mask", shape, call.list_strides.mask);
  call.layout.ids = list_from(given.ids, "ids", rows, call.list_strides.ids);
  call.layout.owned = list_from(given.owned, "owned", rows, call.list_strides.owned);
  return call;
}

}  // namespace
}  // namespace assay::fortran

using namespace assay;
using namespace assay::fortran;

/// A Fortran module cannot refer to the variable without defining another.
extern "C" ASSAY_API int assay_fortran_is_on() { return ASSAY_IS_ON() ? 1 : 0; }

void assay_fortran_check(const CheckArguments* given) {
  char blank = ' ';
  const std::string source_file(trimmed(given->file));
  capture::check({trimmed(given->name), source_file.c_str(), given->line},
                 [&] { return call_from(*given, blank); });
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
