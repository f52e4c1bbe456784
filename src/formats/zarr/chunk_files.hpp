#pragma once

// Finds the stored bytes of a Zarr array's chunks, in their own files or in shards.

#include "core/file.hpp"
#include "formats/zarr/metadata.hpp"

namespace assay::zarr {

/// The files that an array has, each of which is a chunk or a shard.
struct ChunkFiles {
  /// It lists the folder.
  ChunkFiles(std::string path, Metadata parsed);

  [[nodiscard]] std::string path_of(std::uint64_t number) const;

  std::string folder;
  Metadata metadata;
  ArrayInfo info;
  /// The shape that a file covers, and the array cut into those.
  Shape extent;
  Grid grid;
  /// Their numbers in the grid, sorted.
  std::vector<std::uint64_t> present;
};

/// One thread's access to them. It keeps the last shard's index. Errors name the file.
class ChunkFetcher {
 public:
  /// The files must outlive it.
  explicit ChunkFetcher(const ChunkFiles& files) : files_(files) {}

  /// The chunk at `start` as it is stored, once it is known to be whole. Empty if it is absent. Either result
  /// is valid until the next call.
  [[nodiscard]] Bytes encoded(const Shape& start);
  /// Unset if it is absent. Throws unless it has `size_bytes`, or at most so many if `may_be_less`.
  [[nodiscard]] std::optional<Bytes> decoded(const Shape& start, std::uint64_t size_bytes,
                                             bool may_be_less = false);

 private:
  [[nodiscard]] Bytes fetch(const Shape& start);
  void read_index(const Sharding& sharding);

  const ChunkFiles& files_;
  std::shared_ptr<const File> file_;
  std::uint64_t number_ = 0;
  /// The offset and the size of each inner chunk.
  std::vector<std::uint64_t> index_;
  Buffer stored_;
  Buffer spare_;
};

}  // namespace assay::zarr
