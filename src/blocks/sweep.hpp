#pragma once

// Reads two arrays side by side on many threads, and hands each pair of blocks to a visitor. One such pass is
// a sweep.

#include <functional>

#include "blocks/plan.hpp"
#include "blocks/thread_pool.hpp"
#include "core/array.hpp"

namespace assay {

/// What a pass over two arrays may use.
struct Resources {
  ThreadPool& workers;
  std::uint64_t memory_bytes;
  /// Told the share of the pass that is done, on the calling thread. May be empty.
  std::function<void(double)> on_progress = {};
};

/// The same box of both arrays, dense and in C order.
struct BlockPair {
  const Box& box;
  Pair<const std::byte*> data;
  /// Above 1, the box is a single element that stands for so many that neither array ever stored.
  std::uint64_t copies;
  /// Below `Workers::count`. No two calls with the same worker overlap.
  unsigned worker;
};

using VisitBlock = std::function<void(const BlockPair&)>;

/// Visits every element in a region of two arrays of one shape exactly once, in no set order, on many
/// threads.
void sweep(const Pair<const Array*>& arrays, const Box& region, const Resources& resources,
           const VisitBlock& visit);

/// One of `parts` regions of about equal size that tile the arrays; it may be empty. The cuts lie between
/// chunks and blocks, so that the parts together cost what the whole does, and give the same sums.
[[nodiscard]] Box part_to_sweep(const Pair<const Array*>& arrays, std::uint64_t memory_bytes, unsigned part,
                                unsigned parts);

/// Whether one thread can sweep them in `memory_bytes`, and they are too small to keep `threads` busy.
[[nodiscard]] bool suits_one_thread(const Pair<const Array*>& arrays, unsigned threads,
                                    std::uint64_t memory_bytes);

/// True if the chunks in `region` are encoded alike and have equal bytes, which proves their values equal.
/// Nothing is decoded, and the first unequal chunk ends the search.
[[nodiscard]] bool have_equal_chunks(const Pair<const Array*>& arrays, const Box& region,
                                     const Resources& resources);

}  // namespace assay
