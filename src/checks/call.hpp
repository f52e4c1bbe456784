#pragma once

// The arguments of one check, input or output. Every language binding turns its own into these.

#include <assay/check.hpp>
#include <functional>

#include "core/derived_array.hpp"
#include "core/placement.hpp"

namespace assay::capture {

/// In bytes, with the axes as files have them. Each is empty if that list of the layout is dense.
struct ListStrides {
  Strides mask = {};
  Strides ids = {};
  Strides owned = {};
};

struct Call {
  const void* data = nullptr;
  /// The elements at `data`, if that is known.
  std::size_t count = detail::kUnknownCount;
  /// A boolean may be wider than a byte, and true is anything but 0.
  DataType type;
  Layout layout;
  /// Whether the caller gave no layout, so that `layout` only describes its memory.
  bool is_whole = false;
  Limits limits;
  std::uint8_t index_base = 0;
  DeviceAccess access = {};
  /// If set, it stands in for `data`, and has the shape of the cells that the layout holds.
  ArrayPtr values = nullptr;
  /// For any role but `Check`, `data` may be written.
  CheckRole role = CheckRole::Check;
  /// For an input or output that has `values`: replaces a box of them with dense elements of `type`.
  std::function<void(const Box& box, const std::byte* dense)> write_values = nullptr;
  ListStrides list_strides = {};
};

}  // namespace assay::capture
