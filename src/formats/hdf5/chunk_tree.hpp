#pragma once

#include <functional>

#include "core/file.hpp"
#include "core/shape.hpp"

// Reading a dataset's chunk B-tree straight from the file. This shortcut gives up on any tree that libhdf5
// could read in another way, and the caller then asks libhdf5.

namespace assay::hdf5 {

struct ChunkLocation {
  std::uint64_t address;
  std::uint32_t size_bytes;
  /// A bit for each filter that the chunk went without.
  std::uint32_t skipped;
};

/// Takes a chunk's first element and its location, and returns whether to go on.
using VisitChunk = std::function<bool(const Shape&, const ChunkLocation&)>;

/// Visits a dataset's chunks in C order, if a version 1 B-tree indexes them, as it does in HDF5's default
/// format. Returns whether it got to the end. HDF5 1.10 needs quadratic time to list them, and with their
/// locations known, threads fetch them without the lock. Needs `Container::has_plain_addresses`.
[[nodiscard]] bool walk_chunk_tree(const File& file, std::uint64_t header_address, std::size_t rank,
                                   const VisitChunk& visit);

}  // namespace assay::hdf5
