// The part of `LocalBlock` that writes to the caller's array.

#include <algorithm>

#include <cstring>

#include "checks/local_block.hpp"
#include "device/resident_array.hpp"

namespace assay::capture {
namespace {

/// Copies the elements whose flag is not 0, or all of them if there are no flags.
void blend(std::uint64_t count, std::size_t size, const std::byte* from, const std::byte* flags,
           std::byte* to) {
  if (flags == nullptr) {
    std::memcpy(to, from, count * size);
    return;
  }
  for (std::uint64_t i = 0; i < count; ++i) {
    if (flags[i] != std::byte{0}) std::memcpy(to + i * size, from + i * size, size);
  }
}

}  // namespace

void LocalBlock::write_box(const BlockPiece& piece, const Box& box, const std::byte* dense) const {
  Box local = box;
  std::int64_t offset = placement_.bytes.first;
  for (std::size_t axis = 0; axis < box.start.size(); ++axis) {
    const std::int64_t index = piece.local_start[axis] + static_cast<std::int64_t>(box.start[axis]);
    local.start[axis] = static_cast<std::uint64_t>(index);
    offset += index * placement_.bytes.strides[axis];
  }
  if (call_.write_values) return call_.write_values(local, dense);
  // Only an input or an output is ever written, and those are given by pointers to writable data.
  void* data = const_cast<void*>(call_.data);
  const std::size_t size = call_.type.size;
  if (!is_in_host_memory())
    return device::write_resident(data, offset, box.extent, placement_.bytes.strides, size, call_.access,
                                  dense);
  copy_box(box.extent, size, dense, row_major_strides(box.extent, size),
           static_cast<std::byte*>(data) + offset, placement_.bytes.strides);
}

/// A device takes whole boxes far faster than single cells. So cells that must not change are read, and are
/// written back as they were.
void LocalBlock::write(const BlockPiece& piece, const Array& values, const Array* mask) const {
  if (piece.cells.ids) return write_rows(piece, values, mask);
  const std::size_t size = call_.type.size;
  const Grid slices =
      slices_of(whole(piece.cells.box.extent), size, is_in_host_memory() ? 256 << 10 : 4 << 20);
  const std::unique_ptr<Reader> reader = values.reader(0);
  if (mask == nullptr) {
    for (std::uint64_t i = 0; i < slices.size(); ++i) write_box(piece, slices[i], reader->read(slices[i]));
    return;
  }
  const std::unique_ptr<Reader> flags = mask->reader(0);
  const std::unique_ptr<Reader> current = (has_halo() ? with_halo_ : held_).raw->reader(0);
  Buffer buffer;
  for (std::uint64_t i = 0; i < slices.size(); ++i) {
    const Box slice = slices[i];
    Box local = slice;
    for (std::size_t axis = 0; axis < local.start.size(); ++axis)
      local.start[axis] +=
          static_cast<std::uint64_t>(piece.local_start[axis]) + (has_halo() ? halo_.low()[axis] : 0);
    const std::uint64_t count = element_count(slice.extent);
    std::byte* blended = buffer.reserve(count * size);
    std::memcpy(blended, current->read(local), count * size);
    blend(count, size, reader->read(slice), flags->read(slice), blended);
    write_box(piece, slice, blended);
  }
}

void LocalBlock::write_rows(const BlockPiece& piece, const Array& values, const Array* mask) const {
  const Box all = whole(piece.cells.box.extent);
  const std::uint64_t per_row = piece.cells.cells() / all.extent[0];
  const std::size_t size = call_.type.size;
  Box batch = all;
  batch.extent[0] = std::ranges::max(piece.local_rows) + 1;
  Box local = batch;
  local.start[0] = static_cast<std::uint64_t>(piece.local_start[0]);

  Buffer buffer;
  std::byte* blended = buffer.reserve(byte_count(batch.extent, size));
  std::memcpy(blended, held_.raw->reader(0)->read(local), byte_count(batch.extent, size));
  const std::unique_ptr<Reader> reader = values.reader(0);
  const std::unique_ptr<Reader> flag_reader = mask != nullptr ? mask->reader(0) : nullptr;
  const std::byte* rows = reader->read(all);
  const std::byte* flags = mask != nullptr ? flag_reader->read(all) : nullptr;
  for (std::size_t i = 0; i < piece.local_rows.size(); ++i) {
    blend(per_row, size, rows + i * per_row * size, flags != nullptr ? flags + i * per_row : nullptr,
          blended + piece.local_rows[i] * per_row * size);
  }
  write_box(piece, batch, blended);
}

}  // namespace assay::capture
