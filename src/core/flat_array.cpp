#include "core/flat_array.hpp"

#include <algorithm>
#include <cstring>

#include "core/buffer.hpp"
#include "core/fail.hpp"
#include "core/strided.hpp"

namespace assay {

namespace {

/// Copying this much costs about as much as a system call.
constexpr std::uint64_t kNearBytes = 4 << 10;
constexpr std::uint64_t kSpanBytes = 120 << 10;

void read_segment(const Segment& segment, std::uint64_t position, std::span<std::byte> run) {
  const std::uint64_t piece = segment.piece_bytes;
  const std::uint64_t period = segment.period_bytes;
  if (piece == period) return segment.file->read(segment.offset + position, run);
  const auto in_file = [&](std::uint64_t at) { return segment.offset + at / piece * period + at % piece; };
  const std::uint64_t pieces_at_once = period <= kNearBytes ? kSpanBytes / period : 1;
  Buffer stored;
  while (!run.empty()) {
    const std::size_t count = std::min<std::uint64_t>(run.size(), pieces_at_once * piece - position % piece);
    const std::uint64_t first = in_file(position);
    const std::uint64_t span = in_file(position + count - 1) + 1 - first;
    if (span == count) {
      segment.file->read(first, run.first(count));
    } else {
      segment.file->read(first, {stored.reserve(kSpanBytes), span});
      for (std::uint64_t done = 0, from = 0, length = piece - position % piece; done < count;
           length = piece) {
        std::memcpy(run.data() + done, stored.data() + from, std::min(length, count - done));
        done += length;
        from += length + period - piece;
      }
    }
    position += count;
    run = run.subspan(count);
  }
}

}  // namespace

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

FlatArray::FlatArray(ArrayInfo info, std::vector<Segment> segments, std::uint64_t skipped_bytes)
    : Array(std::move(info)), segments_(std::move(segments)), skipped_bytes_(skipped_bytes) {
  const std::uint64_t needed = skipped_bytes + byte_count(this->info().shape, this->info().type.size);
  std::uint64_t missing = needed;
  for (const Segment& segment : segments_) {
    if (&segment != segments_.data()) starts_.push_back(needed - missing);
    missing -= std::min(missing, segment.size_bytes);
  }
  if (missing > 0) fail("the array's storage is {} bytes short of its shape", missing);
}

std::unique_ptr<Reader> FlatArray::reader(std::size_t /*heap_bytes*/) const {
  return std::make_unique<BoxReader>(*this);
}

void FlatArray::read_row_major(const Box& box, const Shape& shape, std::byte* dense) const {
  const std::size_t size = info().type.size;
  const std::uint64_t count = element_count(box.extent);
  const std::uint64_t run = run_length(box.extent, shape);
  // Short runs that lie close together are read in one call, gaps and all.
  if (run < count &&
      (flat_index_within(box, run, shape) - flat_index(box.start, shape)) * size <= kNearBytes) {
    const std::uint64_t first = flat_index(box.start, shape) * size;
    const std::uint64_t span = (flat_index_within(box, count - 1, shape) + 1) * size - first;
    if (span > std::min(kSpanBytes, count / run * kNearBytes)) {
      const auto [low, high] = halves(box);
      read_row_major(low, shape, dense);
      return read_row_major(high, shape, dense + byte_count(low.extent, size));
    }
    Buffer stored;
    read_run(first, {stored.reserve(span), span});
    return copy_box(box.extent, size, stored.data(), row_major_strides(shape, size), dense,
                    row_major_strides(box.extent, size));
  }
  for_each_flat_run(box, shape, size, [&](std::uint64_t from, std::size_t to, std::size_t size_bytes) {
    read_run(from, {dense + to, size_bytes});
  });
}

void FlatArray::read_run(std::uint64_t position, std::span<std::byte> run) const {
  position += skipped_bytes_;
  auto i =
      static_cast<std::size_t>(std::upper_bound(starts_.begin(), starts_.end(), position) - starts_.begin());
  if (i > 0) position -= starts_[i - 1];
  for (; !run.empty(); ++i, position = 0) {
    const std::size_t count = std::min<std::uint64_t>(run.size(), segments_[i].size_bytes - position);
    read_segment(segments_[i], position, run.first(count));
    run = run.subspan(count);
  }
}

std::optional<std::uint64_t> flat_offset_in(const Array& array, const std::string& path) {
  const auto* flat = dynamic_cast<const FlatArray*>(&array);
  if (flat == nullptr || flat->segments().size() != 1 || flat->segments()[0].file->path() != path)
    return std::nullopt;
  return flat->segments()[0].offset;
}

void write_flat(const File& file, std::uint64_t offset, const ArrayInfo& info, const Box& box,
                const std::byte* dense) {
  for_each_flat_run(box, info.shape, info.type.size,
                    [&](std::uint64_t to, std::size_t from, std::size_t size_bytes) {
                      file.write(offset + to, {dense + from, size_bytes});
                    });
}

}  // namespace assay
