#include "core/chunked_reader.hpp"

#include "core/shuffle.hpp"

namespace assay {

ChunkedReader::ChunkedReader(const ArrayInfo& info)
    : info_(info), strides_(row_major_strides(info.chunk, info.type.size)) {}

const std::byte* ChunkedReader::read(const Box& box) {
  const std::size_t size = info_.type.size;
  const Grid pieces = Grid::aligned(box, info_.chunk);
  if (pieces.size() == 1) {
    const std::int64_t offset = seek(box);
    if (chunk_.form == Chunk::Form::Plain && is_dense(box.extent, strides_, size))
      return chunk_.data + offset;
  }

  std::byte* dense = dense_.reserve(byte_count(box.extent, size));
  const Strides dense_strides = row_major_strides(box.extent, size);
  for (std::uint64_t i = 0; i < pieces.size(); ++i) {
    const Box piece = pieces[i];
    const std::int64_t offset = seek(piece);
    std::byte* target = dense + offset_of(piece.start, box.start, dense_strides);
    if (chunk_.form == Chunk::Form::Plain) {
      copy_box(piece.extent, size, chunk_.data + offset, strides_, target, dense_strides);
    } else if (chunk_.form == Chunk::Form::Uniform) {
      copy_box(piece.extent, size, chunk_.data, Strides(strides_.size(), 0), target, dense_strides);
    } else {
      const std::size_t plane_bytes = element_count(info_.chunk);
      StridedPair(piece.extent, strides_, dense_strides, size)
          .for_each_run([&](std::int64_t from, std::int64_t to, std::uint64_t count) {
            unshuffle(chunk_.data + static_cast<std::size_t>(offset + from) / size, plane_bytes, size, count,
                      target + to);
          });
    }
  }
  return dense;
}

Box ChunkedReader::inside_array(const Shape& start) const {
  return intersection({start, info_.chunk}, whole(info_.shape));
}

std::int64_t ChunkedReader::seek(const Box& piece) {
  Shape start = piece.start;
  for (std::size_t axis = 0; axis < start.size(); ++axis) start[axis] -= start[axis] % info_.chunk[axis];
  if (loaded_start_ != start) {
    forget_chunk();
    chunk_ = load(start);
    loaded_start_ = start;
  }
  return offset_of(piece.start, start, strides_);
}

}  // namespace assay
