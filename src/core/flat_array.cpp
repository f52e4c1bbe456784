#include "core/flat_array.hpp"

#include <algorithm>

#include "core/buffer.hpp"
#include "core/fail.hpp"
#include "core/strided.hpp"

namespace assay {
namespace {

Shape reversed(const Shape& shape) { return {shape.rbegin(), shape.rend()}; }

}  // namespace

class FlatArray::BoxReader : public Reader {
 public:
  explicit BoxReader(const FlatArray& array) : array_(array), size_(array.info().type.size) {}

  const std::byte* read(const Box& box) override {
    const ArrayInfo& info = array_.info();
    if (info.order != Order::ColumnMajor) return read_row_major(box, info.shape);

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
    const std::uint64_t first = flat_index(box.start, shape) * size_;
    StridedPair(box.extent, row_major_strides(shape, size_), row_major_strides(box.extent, size_), size_)
        .for_each_run([&](std::int64_t from, std::int64_t to, std::uint64_t count) {
          read_run(first + static_cast<std::uint64_t>(from), {dense + to, count * size_});
        });
    return dense;
  }

  void read_run(std::uint64_t position, std::span<std::byte> run) const {
    for (const Segment& segment : array_.segments_) {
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

}  // namespace assay
