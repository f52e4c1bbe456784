#pragma once

#include <optional>
#include <vector>

#include "formats/hdf5/chunk_tree.hpp"
#include "formats/hdf5/container.hpp"

// Finding out which of a dataset's chunks exist, so that the others are not read and count as fill values.

namespace assay::hdf5 {

/// Which of a dataset's chunks were written.
///
/// libhdf5 answers alike for a chunk that is absent and one that it cannot look up, and some versions list
/// wrong coordinates. So a list is accepted only if each chunk on it exists and their number is right.
class ChunkIndex {
 public:
  /// Call under the lock.
  ChunkIndex(const Object& dataset, const Shape& shape, const Shape& chunk);

  [[nodiscard]] const Grid& grid() const { return grid_; }
  /// Chunk numbers in rising order. Unset if every chunk was written.
  [[nodiscard]] const std::optional<std::vector<std::uint64_t>>& written() const { return written_; }
  /// As libhdf5 counts them.
  [[nodiscard]] std::uint64_t count() const { return count_; }
  [[nodiscard]] bool has_locations() const { return !locations_.empty(); }
  [[nodiscard]] bool has(const Shape& start) const;
  /// Where a written chunk lies in the file, if that is known without asking libhdf5.
  [[nodiscard]] const ChunkLocation* location_of(const Shape& start) const;
  /// The start of a chunk that was never written, if any.
  [[nodiscard]] std::optional<Shape> first_hole() const;

 private:
  /// Fills in the index from the file itself, and returns whether libhdf5 agrees that it is complete.
  bool read_tree(const Object& dataset, const Shape& shape, const Shape& chunk, std::uint64_t count);

  Grid grid_;
  std::uint64_t count_ = 0;
  std::optional<std::vector<std::uint64_t>> written_;
  /// Of each written chunk in order, or empty.
  std::vector<ChunkLocation> locations_;
};

}  // namespace assay::hdf5
