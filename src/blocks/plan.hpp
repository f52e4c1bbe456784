#pragma once

// Chooses the order and the size of the blocks in which two arrays are read, from how each is stored and how
// much memory there is.

#include <array>
#include <cstdint>
#include <optional>

#include "core/array.hpp"

namespace assay {

/// The reference, then the candidate.
template <class T>
using Pair = std::array<T, 2>;

/// How a region is cut up, from the outside in. Tasks and cells lie on lattices from the array's origin.
struct Cuts {
  /// What one thread takes at a time.
  Shape task;
  /// Within a task: a chunk or a few, so that a reader is done with one chunk before it needs the next.
  Shape cell;
  /// Within a cell: what is read at once, sized to stay in cache until it is compared.
  Shape block;
};

/// How to read two arrays of one shape side by side, in bounded memory, decoding each chunk about once.
struct Plan {
  /// Where the two layouts cross, one side is first decoded into memory by all threads, a tile at a time.
  struct Staging {
    std::size_t side;
    Shape tile;
    Cuts cuts;
  };

  Cuts cuts;
  std::optional<Staging> staging;
  /// No tile that fits the memory serves both sides, so this one is better copied to a flat file first.
  std::optional<std::size_t> spill;
  unsigned threads = 1;
  std::uint64_t bytes_per_thread = 0;
  /// For each reader's variable-length data.
  std::uint64_t heap_bytes = 0;
};

/// The arrays must not be empty. `sparse` says that few chunks exist, so tasks and tiles should stay small.
[[nodiscard]] Plan make_plan(const Pair<const ArrayInfo*>& sides, unsigned threads,
                             std::uint64_t memory_bytes, bool sparse);

}  // namespace assay
