#pragma once

#include <functional>

#include "core/file.hpp"
#include "core/shape.hpp"

namespace assay::hdf5 {

struct ChunkPlace {
  std::uint64_t address;
  std::uint32_t size_bytes;
  /// A bit for each filter that the chunk went without.
  std::uint32_t skipped;
};

/// Takes a chunk's first element and its place, and returns whether to go on.
using VisitChunk = std::function<bool(const Shape&, const ChunkPlace&)>;

/// Visits a dataset's chunks in C order, if a version 1 B-tree indexes them, as it does in HDF5's default
/// format. Returns whether it got to the end. HDF5 1.10 needs quadratic time to list them, and with their
/// places known, threads fetch them without the lock. Needs `Container::has_plain_addresses`.
[[nodiscard]] bool walk_chunk_tree(const File& file, std::uint64_t header_address, std::size_t rank,
                                   const VisitChunk& visit);

}  // namespace assay::hdf5
