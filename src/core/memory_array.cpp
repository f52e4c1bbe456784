#include "core/memory_array.hpp"

#include "core/buffer.hpp"

namespace assay {
namespace {

ArrayInfo in_memory(ArrayInfo info) {
  info.order = StorageOrder::Any;
  info.chunk.clear();
  return info;
}

}  // namespace

class MemoryArray::BoxReader : public Reader {
 public:
  explicit BoxReader(const MemoryArray& array) : array_(array) {}

  const std::byte* read(const Box& box) override {
    const std::size_t size = array_.info().type.size;
    const std::byte* first = array_.data_ + offset_of(box.start, array_.origin_, array_.strides_);
    if (is_dense(box.extent, array_.strides_, size)) return first;
    std::byte* dense = buffer_.reserve(byte_count(box.extent, size));
    copy_box(box.extent, size, first, array_.strides_, dense, row_major_strides(box.extent, size));
    return dense;
  }

 private:
  const MemoryArray& array_;
  Buffer buffer_;
};

MemoryArray::MemoryArray(ArrayInfo info, const std::byte* data, Shape origin, Strides strides,
                         std::shared_ptr<const void> owner)
    : Array(in_memory(std::move(info))),
      data_(data),
      origin_(std::move(origin)),
      strides_(std::move(strides)),
      owner_(std::move(owner)) {}

std::unique_ptr<Reader> MemoryArray::reader(std::size_t /*heap_bytes*/) const {
  return std::make_unique<BoxReader>(*this);
}

}  // namespace assay
