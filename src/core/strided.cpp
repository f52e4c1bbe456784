#include "core/strided.hpp"

#include <algorithm>
#include <cstdlib>
#include <cstring>

namespace assay {
namespace {

/// Elements per strip of a transposing copy: their cache lines stay loaded from one row to the next.
constexpr std::uint64_t kStripLength = 16;

/// `kBytes` is the element size where it is known at compile time, and otherwise 0.
template <std::size_t kBytes>
void copy_elements(StridedPair& pair, std::size_t element_bytes, const std::byte* from, std::byte* to) {
  auto& axes = pair.axes();
  const auto last = axes.end() - 1;
  const auto nearest = std::min_element(axes.begin(), axes.end(), [](const auto& first, const auto& second) {
    return std::min(std::abs(first.from), std::abs(first.to)) <
           std::min(std::abs(second.from), std::abs(second.to));
  });
  if (nearest != last) std::rotate(nearest, nearest + 1, last);
  if (axes.size() > 1 && last->length < 4) std::iter_swap(last - 1, last);

  const StridedPair::Axis row = axes.back();
  const std::uint64_t strip = axes.size() > 1 && (last - 1)->length >= 4 ? kStripLength : row.length;
  for (std::uint64_t first = 0; first < row.length; first += strip) {
    const auto begin = static_cast<std::int64_t>(first);
    const auto end = static_cast<std::int64_t>(std::min(first + strip, row.length));
    pair.for_each_row([=](std::int64_t from_offset, std::int64_t to_offset) {
      for (std::int64_t i = begin; i < end; ++i) {
        std::memcpy(to + to_offset + i * row.to, from + from_offset + i * row.from,
                    kBytes != 0 ? kBytes : element_bytes);
      }
    });
  }
}

}  // namespace

Strides row_major_strides(const Shape& shape, std::size_t element_bytes) {
  Strides strides(shape.size());
  std::uint64_t stride = element_bytes;
  for (std::size_t axis = shape.size(); axis-- > 0;) {
    strides[axis] = static_cast<std::int64_t>(stride);
    stride *= shape[axis];
  }
  return strides;
}

Strides column_major_strides(const Shape& shape, std::size_t element_bytes) {
  Strides strides = row_major_strides({shape.rbegin(), shape.rend()}, element_bytes);
  std::reverse(strides.begin(), strides.end());
  return strides;
}

std::int64_t offset_of(const Shape& coordinates, const Shape& origin, const Strides& strides) {
  std::int64_t offset = 0;
  for (std::size_t axis = 0; axis < strides.size(); ++axis) {
    offset += static_cast<std::int64_t>(coordinates[axis] - origin[axis]) * strides[axis];
  }
  return offset;
}

bool is_dense(const Shape& extent, const Strides& strides, std::size_t element_bytes) {
  std::uint64_t expected = element_bytes;
  for (std::size_t axis = extent.size(); axis-- > 0;) {
    if (extent[axis] != 1 && strides[axis] != static_cast<std::int64_t>(expected)) return false;
    expected *= extent[axis];
  }
  return true;
}

StridedPair::StridedPair(const Shape& extent, const Strides& from, const Strides& to,
                         std::size_t element_bytes)
    : element_bytes_(static_cast<std::int64_t>(element_bytes)) {
  for (std::size_t axis = 0; axis < extent.size(); ++axis) {
    if (extent[axis] == 1) continue;
    const auto length = static_cast<std::int64_t>(extent[axis]);
    if (!axes_.empty() && axes_.back().from == from[axis] * length && axes_.back().to == to[axis] * length) {
      axes_.back() = {axes_.back().length * extent[axis], from[axis], to[axis]};
    } else {
      axes_.push_back({extent[axis], from[axis], to[axis]});
    }
  }
  if (axes_.empty()) axes_.push_back({1, element_bytes_, element_bytes_});
}

void copy_box(const Shape& extent, std::size_t element_bytes, const std::byte* from,
              const Strides& from_strides, std::byte* to, const Strides& to_strides) {
  StridedPair pair(extent, from_strides, to_strides, element_bytes);
  const StridedPair::Axis row = pair.axes().back();
  if (row.from == row.to && row.from == static_cast<std::int64_t>(element_bytes)) {
    pair.for_each_row([=](std::int64_t from_offset, std::int64_t to_offset) {
      std::memcpy(to + to_offset, from + from_offset, row.length * element_bytes);
    });
    return;
  }
  switch (element_bytes) {
    case 1: return copy_elements<1>(pair, element_bytes, from, to);
    case 2: return copy_elements<2>(pair, element_bytes, from, to);
    case 4: return copy_elements<4>(pair, element_bytes, from, to);
    case 8: return copy_elements<8>(pair, element_bytes, from, to);
    case 16: return copy_elements<16>(pair, element_bytes, from, to);
    default: return copy_elements<0>(pair, element_bytes, from, to);
  }
}

}  // namespace assay
