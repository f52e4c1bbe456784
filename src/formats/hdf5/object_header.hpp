#pragma once

#include <cstdint>
#include <cstring>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/file.hpp"

// Reading object headers straight from the file, for two shortcuts past slow libhdf5 calls. They only frame
// an object header's messages, and give up on anything unusual or damaged, which is then left to libhdf5.
// They need `Container::has_plain_addresses`.
namespace assay::hdf5 {

/// Little-endian, as all numbers in HDF5's own structures are. The bytes must be there.
[[nodiscard]] inline std::uint64_t number_at(std::string_view bytes, std::size_t offset, std::size_t size) {
  std::uint64_t number = 0;
  std::memcpy(&number, bytes.data() + offset, size);
  return number;
}

/// A contiguous dataset's header, split into what varies among datasets of one kind and what does not.
struct HeaderOutline {
  /// Its messages as stored, less the data's address, times and the attributes' contents.
  /// In one file, equal patterns mean equal types, shapes, storage sizes and attribute names.
  std::string pattern;
  std::uint64_t data_address = 0;
  /// The header has checksums, which were not checked.
  bool checksummed = false;
};

/// Unset for any other object.
[[nodiscard]] std::optional<HeaderOutline> outline_header(const File& file, std::uint64_t address);

/// The version 1 B-tree that indexes a dataset's chunks.
struct ChunkTreeRoot {
  std::uint64_t address = 0;
  /// A chunk's length along each axis, and then the size of an element. The tree's keys count in these.
  std::vector<std::uint64_t> units = {};
};

/// Unset if the dataset has no such tree.
[[nodiscard]] std::optional<ChunkTreeRoot> chunk_tree_root(const File& file, std::uint64_t header_address);

}  // namespace assay::hdf5
