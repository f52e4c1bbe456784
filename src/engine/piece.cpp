#include "engine/piece.hpp"

#include <algorithm>
#include <cstring>
#include <span>

#include "core/memory_array.hpp"

namespace assay {
namespace {

/// Rows that are nearer than this are read in one call, up to a size that stays in cache.
constexpr std::uint64_t kRowGapBytes = 8 << 10;
constexpr std::uint64_t kRowReadBytes = 256 << 10;

ArrayPtr rows_of(const Array& array, std::span<const std::uint64_t> ids) {
  const ArrayInfo& info = array.info();
  const std::uint64_t row_bytes = byte_count({info.shape.begin() + 1, info.shape.end()}, info.type.size);
  const auto rows = std::make_shared<Buffer>();
  std::byte* out = rows->reserve(ids.size() * row_bytes);
  const std::unique_ptr<Reader> reader = array.reader(0);
  Box box = whole(info.shape);
  for (std::size_t first = 0, end = 0; first < ids.size(); first = end) {
    const auto is_near = [&](std::size_t i) {
      return (ids[i] - ids[i - 1]) * row_bytes <= kRowGapBytes + row_bytes &&
             (ids[i] - ids[first]) * row_bytes < kRowReadBytes;
    };
    for (end = first + 1; end < ids.size() && is_near(end);) ++end;
    box.start[0] = ids[first];
    box.extent[0] = ids[end - 1] - ids[first] + 1;
    const std::byte* in = reader->read(box);
    for (std::size_t i = first; i < end; ++i)
      std::memcpy(out + i * row_bytes, in + (ids[i] - ids[first]) * row_bytes, row_bytes);
  }
  box.extent[0] = ids.size();
  return dense_array(info.type, box.extent, out, rows);
}

}  // namespace

std::vector<std::uint64_t> Piece::read_ids() const {
  if (!ids) return {};
  std::vector<std::uint64_t> list(box.extent[0]);
  std::memcpy(list.data(), ids->reader(0)->read(whole({list.size()})), std::span(list).size_bytes());
  return list;
}

bool Piece::keeps_a_cell() const {
  constexpr std::uint64_t kPartBytes = 64 << 10;
  if (!mask) return true;
  const std::unique_ptr<Reader> reader = mask->reader(0);
  const Grid parts = slices_of(whole(box.extent), 1, kPartBytes);
  for (std::uint64_t i = 0; i < parts.size(); ++i) {
    const Box part = parts[i];
    const std::span flags(reader->read(part), element_count(part.extent));
    if (std::any_of(flags.begin(), flags.end(), [](std::byte flag) { return flag != std::byte{0}; }))
      return true;
  }
  return false;
}

AlignedPiece::AlignedPiece(const ArrayPtr& reference, const Piece& piece, ArrayPtr candidate)
    : ids(piece.read_ids()),
      arrays{piece.expected ? piece.expected : reference, std::move(candidate)},
      region(piece.is_region ? piece.box : whole(piece.box.extent)) {
  const Shape& shape = reference->info().shape;
  if (piece.ids) {
    arrays[0] = rows_of(*reference, ids);
    index_in_whole = [this, per_row = piece.cells() / ids.size()](std::uint64_t index) {
      return ids[index / per_row] * per_row + index % per_row;
    };
  } else if (!piece.is_region && piece.box.extent != shape) {
    if (!piece.expected) arrays[0] = cropped(reference, piece.box);
    start = piece.box.start;
    index_in_whole = [&box = piece.box, &shape](std::uint64_t index) {
      return flat_index_within(box, index, shape);
    };
  }
}

ArrayPtr cells_under(const ArrayPtr& array, const Piece& piece) {
  return piece.ids ? rows_of(*array, piece.read_ids()) : cropped(array, piece.box);
}

ArrayPtr full_mask(const Shape& shape) {
  static constexpr std::byte kTrue{1};
  return std::make_shared<MemoryArray>(ArrayInfo{bool_type(), shape}, &kTrue, Shape(shape.size(), 0),
                                       Strides(shape.size(), 0));
}

Piece masked_piece(const Box& box, const DataType& type) {
  const auto zeros = [&](const DataType& element) {
    return derived({element, box.extent}, {},
                   [size = element.size](const Box& part, const auto& /*inputs*/, Buffer& buffer) {
                     const std::uint64_t size_bytes = byte_count(part.extent, size);
                     return static_cast<std::byte*>(std::memset(buffer.reserve(size_bytes), 0, size_bytes));
                   });
  };
  return {box, zeros(type), zeros(bool_type())};
}

ArrayPtr masked(ArrayPtr values, ArrayPtr mask) {
  if (!mask) return values;
  const ArrayInfo& info = values->info();
  return derived({info.type, info.shape, false, info.order}, {values, std::move(mask)},
                 [size = info.type.size](const Box& box, const auto& readers, Buffer& buffer) {
                   const std::uint64_t count = element_count(box.extent);
                   std::byte* out = buffer.reserve(count * size);
                   std::memcpy(out, readers[0]->read(box), count * size);
                   const std::byte* flags = readers[1]->read(box);
                   for (std::uint64_t i = 0; i < count; ++i) {
                     if (flags[i] == std::byte{0}) std::memset(out + i * size, 0, size);
                   }
                   return out;
                 });
}

}  // namespace assay
