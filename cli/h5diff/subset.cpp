#include "subset.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cstring>

#include "core/fail.hpp"

namespace assay::cli::h5diff {
namespace {

/// The most that is read at once to pick elements from.
constexpr std::uint64_t kHullBytes = 1 << 20;

Shape numbers_in(std::string_view list) {
  Shape numbers;
  for (std::size_t at = 0; (at = list.find_first_not_of(", ", at)) != std::string_view::npos;) {
    const auto [end, error] =
        std::from_chars(list.data() + at, list.data() + list.size(), numbers.emplace_back());
    if (error != std::errc()) fail("\"{}\" in the subset is not a list of whole numbers", list);
    at = static_cast<std::size_t>(end - list.data());
  }
  return numbers;
}

/// START, STRIDE, COUNT and BLOCK, with their defaults filled in.
std::array<Shape, 4> parts_of(std::string_view text, std::size_t rank) {
  std::array parts{Shape(rank, 0), Shape(rank, 1), Shape(rank, 1), Shape(rank, 1)};
  std::string_view rest = text.substr(1, text.size() - 2);
  for (Shape& part : parts) {
    const std::string_view list = rest.substr(0, rest.find(';'));
    rest.remove_prefix(std::min(list.size() + 1, rest.size()));
    if (Shape given = numbers_in(list); !given.empty()) part = std::move(given);
    if (part.size() != rank) fail("\"{}\" in the subset needs a number for each of {} axes", list, rank);
  }
  if (!rest.empty()) fail("the subset {} has more than four parts", text);
  return parts;
}

}  // namespace

Subset::Subset(std::string_view text, const Shape& shape) {
  const auto [start, stride, count, block] = parts_of(text, shape.size());
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    if (stride[axis] == 0 || count[axis] == 0 || block[axis] == 0)
      fail("the subset {} has a stride, count or block of 0", text);
    if (count[axis] > 1 && block[axis] > stride[axis]) fail("the blocks of the subset {} overlap", text);
    if (U128{count[axis] - 1} * stride[axis] + start[axis] + block[axis] > shape[axis])
      fail("the subset {} goes past the end of axis {}, whose length is {}", text, axis, shape[axis]);
    extent_.push_back(count[axis] * block[axis]);
    stride_.push_back(count[axis] > 1 ? stride[axis] : block[axis]);
  }
  start_ = start;
  block_ = block;
}

Shape Subset::in_whole(Shape coordinates) const {
  for (std::size_t axis = 0; axis < coordinates.size(); ++axis) {
    std::uint64_t& at = coordinates[axis];
    at = start_[axis] + at / block_[axis] * stride_[axis] + at % block_[axis];
  }
  return coordinates;
}

Box Subset::hull_of(const Box& box) const {
  Shape last = box.start;
  for (std::size_t axis = 0; axis < last.size(); ++axis) last[axis] = end_of(box, axis) - 1;
  Box hull{in_whole(box.start), in_whole(last)};
  for (std::size_t axis = 0; axis < last.size(); ++axis) hull.extent[axis] -= hull.start[axis] - 1;
  return hull;
}

void Subset::gather(const Box& box, Reader& reader, const DataType& type, std::byte* to) const {
  const Box hull = hull_of(box);
  const std::uint64_t count = element_count(box.extent);
  if (count > 1 && byte_count(hull.extent, type.size) > kHullBytes) {
    // What elements point to lasts only until the next read, so they cannot be gathered from several.
    if (type.has_pointers()) throw BoxTooLarge();
    const auto [low, high] = halves(box);
    gather(low, reader, type, to);
    return gather(high, reader, type, to + byte_count(low.extent, type.size));
  }
  const std::byte* from = reader.read(hull);
  for (std::uint64_t i = 0; i < count; ++i) {
    std::uint64_t rest = i;
    std::uint64_t offset = 0;
    std::uint64_t step = type.size;
    for (std::size_t axis = box.extent.size(); axis-- > 0; rest /= box.extent[axis]) {
      const std::uint64_t at = box.start[axis] + rest % box.extent[axis];
      offset +=
          step * (start_[axis] + at / block_[axis] * stride_[axis] + at % block_[axis] - hull.start[axis]);
      step *= hull.extent[axis];
    }
    std::memcpy(to + i * type.size, from + offset, type.size);
  }
}

ArrayPtr Subset::of(ArrayPtr array) const {
  if (stride_ == block_) return cropped(array, {start_, extent_});
  ArrayInfo info{array->info().type, extent_};
  info.chunk = array->info().chunk;
  for (std::size_t axis = 0; axis < info.chunk.size(); ++axis)
    info.chunk[axis] = std::min(info.chunk[axis], divide_up(info.chunk[axis], stride_[axis]) * block_[axis]);
  return derived(info, {std::move(array)},
                 [*this, type = info.type](const Box& box, const auto& inputs, Buffer& buffer) {
                   std::byte* elements = buffer.reserve(byte_count(box.extent, type.size));
                   gather(box, *inputs[0], type, elements);
                   return elements;
                 });
}

}  // namespace assay::cli::h5diff
