#include "core/flat_array.hpp"

#include <algorithm>

#include "core/buffer.hpp"
#include "core/fail.hpp"
#include "core/strided.hpp"

namespace assay {

class FlatArray::BoxReader : public Reader {
 public:
  explicit BoxReader(const FlatArray& array) : array_(array), size_(array.info().type.size) {}

  const std::byte* read(const Box& box) override {
    const ArrayInfo& info = array_.info();
    if (info.order != StorageOrder::ColumnMajor) return read_row_major(box, info.shape);

    const std::byte* stored =
        read_row_major({reversed(box.start), reversed(box.extent)}, reversed(info.shape));
    const Strides strides = column_major_strides(box.extent, size_);
    if (is_dense(box.extent, strides, size_)) return stored;
    std::byte* dense = transposed_.reserve(byte_count(box.extent, size_));
    copy_box(box.extent, size_, stored, strides, dense, row_major_strides(box.extent, size_));
    return dense;
  }

 private:
  const std::byte* read_row_major(const Box& box, const Shape& shape) {
    std::byte* dense = stored_.reserve(byte_count(box.extent, size_));
    array_.read_row_major(box, shape, dense);
    return dense;
  }

  const FlatArray& array_;
  std::size_t size_;
  Buffer stored_;
  Buffer transposed_;
};

FlatArray::FlatArray(ArrayInfo info, std::vector<Segment> segments)
    : Array(std::move(info)), segments_(std::move(segments)) {
  std::uint64_t missing = byte_count(this->info().shape, this->info().type.size);
  for (const Segment& segment : segments_) missing -= std::min(missing, segment.size_bytes);
  if (missing > 0) fail("the array's storage is {} bytes short of its shape", missing);
}

std::unique_ptr<Reader> FlatArray::reader(std::size_t /*heap_bytes*/) const {
  return std::make_unique<BoxReader>(*this);
}

void FlatArray::read_row_major(const Box& box, const Shape& shape, std::byte* dense) const {
  for_each_flat_run(box, shape, info().type.size,
                    [&](std::uint64_t from, std::size_t to, std::size_t size_bytes) {
                      read_run(from, {dense + to, size_bytes});
                    });
}

void FlatArray::read_run(std::uint64_t position, std::span<std::byte> run) const {
  for (const Segment& segment : segments_) {
    if (position >= segment.size_bytes) {
      position -= segment.size_bytes;
      continue;
    }
    const std::size_t count = std::min<std::uint64_t>(run.size(), segment.size_bytes - position);
    segment.file->read(segment.offset + position, run.first(count));
    run = run.subspan(count);
    if (run.empty()) return;
    position = 0;
  }
}

void write_flat(const File& file, std::uint64_t offset, const ArrayInfo& info, const Box& box,
                const std::byte* dense) {
  for_each_flat_run(box, info.shape, info.type.size,
                    [&](std::uint64_t to, std::size_t from, std::size_t size_bytes) {
                      file.write(offset + to, {dense + from, size_bytes});
                    });
}

}  // namespace assay
