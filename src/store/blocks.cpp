#include "store/blocks.hpp"

#include "core/fail.hpp"
#include "core/memory_array.hpp"
#include "store/convert.hpp"

namespace assay {
namespace {

constexpr std::uint64_t kConversionBytes = 128 << 10;

std::byte* address_of(const Incoming& block, const Box& piece) {
  return block.data + offset_of(piece.start, block.box.start, block.strides);
}

}  // namespace

std::shared_ptr<const Array> array_at(const void* data, const DataType& type, const Placement& placement) {
  const std::uint64_t cells = element_count(placement.held.extent);
  if (data == nullptr && cells > 0) fail("a block of {} cells has a null pointer", cells);
  return std::make_shared<MemoryArray>(
      ArrayInfo{type, placement.global},
      static_cast<const std::byte*>(data) + (cells > 0 ? placement.bytes.first : 0), placement.held.start,
      placement.bytes.strides);
}

const std::byte* PieceReader::read(const Outgoing& block, const Box& piece) {
  if (array_ != block.values.get()) {
    reader_ = block.values->reader(0);
    array_ = block.values.get();
  }
  return reader_->read(piece);
}

std::byte* PieceWriter::place_of(const Incoming& block, const Box& piece) const {
  return block.type == stored_ && is_dense(piece.extent, block.strides, stored_.size)
             ? address_of(block, piece)
             : nullptr;
}

void PieceWriter::write(const Incoming& block, const Box& piece, const std::byte* values,
                        const Strides& strides) {
  if (block.type == stored_)
    return copy_box(piece.extent, stored_.size, values, strides, address_of(block, piece), block.strides);
  const Grid slices = slices_of(piece, std::max(stored_.size, block.type.size), kConversionBytes);
  for (std::uint64_t i = 0; i < slices.size(); ++i) {
    const Box slice = slices[i];
    const std::uint64_t count = element_count(slice.extent);
    copy_box(slice.extent, stored_.size, values + offset_of(slice.start, piece.start, strides), strides,
             gathered_.reserve(count * stored_.size), row_major_strides(slice.extent, stored_.size));
    convert(count, stored_, gathered_.data(), block.type, converted_.reserve(count * block.type.size));
    copy_box(slice.extent, block.type.size, converted_.data(),
             row_major_strides(slice.extent, block.type.size), address_of(block, slice), block.strides);
  }
}

void PieceWriter::write(const Incoming& block, const Box& piece, const std::byte* dense) {
  write(block, piece, dense, row_major_strides(piece.extent, stored_.size));
}

}  // namespace assay
