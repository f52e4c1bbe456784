#pragma once

// Reads and writes arrays that a file stores uncompressed, element after element, as contiguous HDF5
// datasets, .npy files and raw binary files do.

#include <optional>
#include <vector>

#include "core/array.hpp"
#include "core/file.hpp"
#include "core/strided.hpp"

namespace assay {

/// A stretch of a file, or equal pieces of it at equal distances.
struct Segment {
  std::shared_ptr<const File> file;
  std::uint64_t offset;
  /// Without the gaps between pieces.
  std::uint64_t size_bytes;
  /// Both are 0 for one stretch.
  std::uint64_t piece_bytes = 0;
  std::uint64_t period_bytes = 0;
};

/// Calls `visit(array_offset, box_offset, size_bytes)` for each run of a box of a row-major array.
template <class Visit>
void for_each_flat_run(const Box& box, const Shape& shape, std::size_t element_bytes, Visit visit) {
  const std::uint64_t first = flat_index(box.start, shape) * element_bytes;
  StridedPair(box.extent, row_major_strides(shape, element_bytes),
              row_major_strides(box.extent, element_bytes), element_bytes)
      .for_each_run([&](std::int64_t from, std::int64_t to, std::uint64_t count) {
        visit(first + static_cast<std::uint64_t>(from), static_cast<std::size_t>(to), count * element_bytes);
      });
}

/// Writes a dense box into a row-major array that starts at `offset`.
void write_flat(const File& file, std::uint64_t offset, const ArrayInfo& info, const Box& box,
                const std::byte* dense);

/// An array whose elements lie end to end, in `info.order`, over one or more segments.
/// All threads read it at once, straight into their own buffers.
class FlatArray : public Array {
 public:
  /// It starts `skipped_bytes` into the segments. Throws if they end before it does.
  FlatArray(ArrayInfo info, std::vector<Segment> segments, std::uint64_t skipped_bytes = 0);

  [[nodiscard]] std::unique_ptr<Reader> reader(std::size_t heap_bytes) const override;

  [[nodiscard]] const std::vector<Segment>& segments() const { return segments_; }
  /// Reads a box of a row-major array straight into dense memory.
  void read_into(const Box& box, std::byte* dense) const { read_row_major(box, info().shape, dense); }

 private:
  class BoxReader;

  void read_row_major(const Box& box, const Shape& shape, std::byte* dense) const;
  void read_run(std::uint64_t position, std::span<std::byte> run) const;

  std::vector<Segment> segments_;
  std::uint64_t skipped_bytes_;
  /// Where each segment but the first starts, with all laid end to end.
  std::vector<std::uint64_t> starts_;
};

/// Where an array starts, if it lies in one row-major piece in the file that was opened as `path`.
[[nodiscard]] std::optional<std::uint64_t> flat_offset_in(const Array& array, const std::string& path);

}  // namespace assay
