#include "blocks/plan.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace assay {
namespace {

/// Both sides of a block fit the second-level cache.
constexpr std::uint64_t kBlockBytes = 128 << 10;
/// Long enough for read-ahead to work for each thread.
constexpr std::uint64_t kTaskBytes = 2 << 20;
/// For blocks that are transposed or that libhdf5 converts, where a call costs more than a cache miss.
constexpr std::uint64_t kWideBlockBytes = 1 << 20;
/// Shorter runs of a file cost more in system calls than in copying.
constexpr std::uint64_t kRunBytes = 4 << 10;
/// Enough work between two barriers.
constexpr std::uint64_t kTileBytes = 16 << 20;
constexpr std::uint64_t kMaxHeapBytes = 16 << 20;
/// Mean decodes per chunk: few enough to stop growing a tile, and too many to accept.
constexpr double kFewDecodes = 1.05;
constexpr double kManyDecodes = 2;

std::uint64_t volume(const Shape& shape) { return element_count(shape); }

/// The least common multiple, or `limit` if that is less.
std::uint64_t common_multiple(std::uint64_t first, std::uint64_t second, std::uint64_t limit) {
  const std::uint64_t factor = first / std::gcd(first, second);
  return factor > limit / second ? limit : factor * second;
}

class Planner {
 public:
  Planner(const Pair<const ArrayInfo*>& sides, unsigned threads, std::uint64_t memory_bytes, bool sparse)
      : sides_(sides),
        shape_(sides[0]->shape),
        ones_(shape_.size(), 1),
        threads_(threads),
        memory_bytes_(memory_bytes),
        sparse_(sparse),
        pointers_(sides[0]->type.has_pointers() || sides[1]->type.has_pointers()),
        element_bytes_(std::max({sides[0]->type.size, sides[1]->type.size, std::size_t{1}})) {
    for (std::size_t side = 0; side < 2; ++side) {
      chunks_[side] = sides[side]->chunk;
      for (std::size_t axis = 0; axis < chunks_[side].size(); ++axis) {
        chunks_[side][axis] = std::min(chunks_[side][axis], shape_[axis]);
      }
    }
  }

  [[nodiscard]] Plan plan() const {
    if (chunks_[0].empty() && chunks_[1].empty()) return flat_plan();
    if (chunks_[0].empty() || chunks_[1].empty()) return mixed_plan(chunks_[0].empty() ? 1 : 0);
    for (std::size_t side = 0; side < 2; ++side) {
      if (decodes(chunks_[side], chunks_[1 - side]) == 1)
        return direct_plan(chunks_[side], chunks_[1 - side]);
    }
    return crossed_plan();
  }

 private:
  [[nodiscard]] std::uint64_t elements_in(std::uint64_t bytes) const {
    return std::max<std::uint64_t>(bytes / element_bytes_, 1);
  }

  [[nodiscard]] std::uint64_t wide_block_elements() const {
    return elements_in(std::clamp(memory_bytes_ / 16, kBlockBytes, kWideBlockBytes));
  }

  [[nodiscard]] std::uint64_t block_elements() const {
    return pointers_ ? wide_block_elements() : elements_in(kBlockBytes);
  }

  /// How often the mean chunk is decoded if each tile is read by itself.
  [[nodiscard]] double decodes(const Shape& tile, const Shape& chunk) const {
    double mean = 1;
    for (std::size_t axis = 0; axis < shape_.size(); ++axis) {
      const std::uint64_t length = shape_[axis];
      const std::uint64_t cuts_inside_chunks =
          divide_up(length, tile[axis]) - divide_up(length, common_multiple(tile[axis], chunk[axis], length));
      mean *=
          1 + static_cast<double>(cuts_inside_chunks) / static_cast<double>(divide_up(length, chunk[axis]));
    }
    return mean;
  }

  /// Completes a plan with as many threads as `memory_bytes` can hold, and at least one.
  [[nodiscard]] Plan with_threads(Plan plan, std::uint64_t memory_bytes) const {
    // Per side: a block as stored, in C order and gathered for the kernel; a chunk as stored and decoded.
    plan.bytes_per_thread = 6 * volume(plan.cuts.block) * element_bytes_;
    for (const ArrayInfo* side : sides_) {
      if (!side->chunk.empty()) plan.bytes_per_thread += 2 * byte_count(side->chunk, side->type.size);
    }
    if (pointers_) {
      plan.heap_bytes = std::clamp(memory_bytes / threads_ / 8, kBlockBytes, kMaxHeapBytes);
      plan.bytes_per_thread += 4 * plan.heap_bytes;
    }
    plan.threads =
        static_cast<unsigned>(std::clamp<std::uint64_t>(memory_bytes / plan.bytes_per_thread, 1, threads_));
    return plan;
  }

  [[nodiscard]] Cuts flat_cuts(const Shape& block, const Shape& limit, StorageOrder order) const {
    const Shape task = grow(block, limit, elements_in(kTaskBytes), order);
    return {task, task, block};
  }

  [[nodiscard]] Plan flat_plan() const {
    const StorageOrder first = sides_[0]->order;
    const StorageOrder second = sides_[1]->order;
    const StorageOrder order = first == StorageOrder::Any ? second : first;
    Shape block = grow(ones_, shape_, block_elements(), order);
    if (second != order && second != StorageOrder::Any) {
      const auto run = static_cast<std::uint64_t>(std::sqrt(static_cast<double>(wide_block_elements())));
      const Shape rows = grow(ones_, shape_, run, StorageOrder::RowMajor);
      const Shape columns = grow(ones_, shape_, run, StorageOrder::ColumnMajor);
      for (std::size_t axis = 0; axis < block.size(); ++axis)
        block[axis] = std::max(rows[axis], columns[axis]);
      block = grow(block, shape_, wide_block_elements());
    }
    return with_threads({.cuts = flat_cuts(block, shape_, order)}, memory_bytes_);
  }

  /// A task is an `outer` chunk, read by `inner` chunks. Small chunks go several to a block.
  [[nodiscard]] Cuts chunk_cuts(const Shape& outer, const Shape& inner, std::uint64_t block_elements,
                                StorageOrder order = StorageOrder::RowMajor) const {
    const Shape task = sparse_ ? outer : grow(outer, shape_, block_elements, order);
    if (volume(task) <= block_elements) return {task, task, task};
    Shape cover = task;
    for (std::size_t axis = 0; axis < cover.size(); ++axis) {
      cover[axis] = std::min(divide_up(task[axis], inner[axis]) * inner[axis], shape_[axis]);
    }
    const Shape cell = grow(inner, cover, block_elements, order);
    return {task, cell, grow(ones_, cell, block_elements, order)};
  }

  [[nodiscard]] Plan direct_plan(const Shape& outer, const Shape& inner,
                                 StorageOrder order = StorageOrder::RowMajor) const {
    return with_threads({.cuts = chunk_cuts(outer, inner, block_elements(), order)}, memory_bytes_);
  }

  /// For copying chunks to or from a tile: narrow chunks go many at a time, to use whole cache lines.
  [[nodiscard]] Cuts tile_cuts(const Shape& chunk) const {
    const bool narrow = chunk.back() * element_bytes_ < 64 && chunk.back() < shape_.back();
    return chunk_cuts(chunk, chunk, narrow ? wide_block_elements() : block_elements());
  }

  /// What is left for a tile once the threads have their buffers, for which they get half at most.
  [[nodiscard]] std::uint64_t tile_budget(const Plan& plan, std::size_t side) const {
    const std::uint64_t left = memory_bytes_ - std::min(memory_bytes_, plan.threads * plan.bytes_per_thread);
    const std::uint64_t elements = left / std::max<std::size_t>(sides_[side]->type.size, 1);
    return sparse_ ? std::min(elements, 8 * std::max(volume(chunks_[0]), volume(chunks_[1]))) : elements;
  }

  [[nodiscard]] std::uint64_t busy_tile_elements() const {
    const std::uint64_t chunk = std::max(volume(chunks_[0]), volume(chunks_[1]));
    return std::max(elements_in(kTileBytes), 2 * std::max<std::uint64_t>(threads_, 8) * chunk);
  }

  /// One side is chunked and the other flat.
  [[nodiscard]] Plan mixed_plan(std::size_t chunked) const {
    const Shape& chunk = chunks_[chunked];
    const StorageOrder order = sides_[1 - chunked]->order;
    Plan direct = direct_plan(chunk, chunk, order);
    const std::uint64_t long_run = std::min(elements_in(kRunBytes), volume(shape_));
    if (order == StorageOrder::Any || pointers_ || sparse_ ||
        run_length(direct.cuts.block, shape_, order) >= long_run)
      return direct;

    const Cuts filling = tile_cuts(chunk);
    Plan plan = with_threads({.cuts = filling}, memory_bytes_ / 2);
    const std::uint64_t budget = tile_budget(plan, chunked);
    Shape tile = grow(chunk, shape_, std::min(budget, busy_tile_elements()), order);
    while (run_length(tile, shape_, order) < long_run && 2 * volume(tile) <= budget) {
      tile = grow(tile, shape_, 2 * volume(tile), order);
    }
    if (tile == chunk) return direct;
    plan.cuts = flat_cuts(grow(ones_, tile, block_elements(), order), tile, order);
    plan.staging = {chunked, tile, filling};
    return plan;
  }

  /// Grows a tile of `held` chunks, always where it saves the most decodes of `other` for its size.
  [[nodiscard]] Shape tile_for(const Shape& held, const Shape& other, std::uint64_t budget) const {
    Shape tile = held;
    while (decodes(tile, other) > kFewDecodes) {
      Shape best = tile;
      double best_gain = 0;
      for (std::size_t axis = 0; axis < tile.size(); ++axis) {
        const std::uint64_t longest = budget / (volume(tile) / tile[axis]);
        const std::uint64_t aligned = common_multiple(tile[axis], other[axis], shape_[axis]);
        for (const std::uint64_t length :
             {aligned, std::min(2 * tile[axis], shape_[axis]), longest - longest % held[axis]}) {
          if (length <= tile[axis] || length > std::min(longest, shape_[axis])) continue;
          Shape next = tile;
          next[axis] = length;
          const double gain = std::log(decodes(tile, other) / decodes(next, other)) /
                              std::log(static_cast<double>(length) / static_cast<double>(tile[axis]));
          if (gain > best_gain) std::tie(best, best_gain) = std::pair(next, gain);
        }
      }
      if (best == tile) break;
      tile = best;
    }
    return sparse_ ? tile : grow(tile, shape_, std::min(budget, busy_tile_elements()));
  }

  /// Both sides are chunked, and neither's chunks hold the other's whole.
  [[nodiscard]] Plan crossed_plan() const {
    Pair<Plan> plans;
    Pair<double> costs{};
    for (std::size_t held = 0; held < 2; ++held) {
      const Shape& other = chunks_[1 - held];
      Plan& plan = plans[held] = with_threads({.cuts = tile_cuts(other)}, memory_bytes_ / 2);
      // Variable-length data lives only until its reader's next read, so it cannot be staged.
      const Shape tile = pointers_ ? chunks_[held] : tile_for(chunks_[held], other, tile_budget(plan, held));
      costs[held] = decodes(tile, other);
      if (tile == chunks_[held]) {
        plan = direct_plan(tile, other);
      } else {
        plan.staging = {held, tile, tile_cuts(chunks_[held])};
      }
    }
    const std::size_t held = costs[1] < costs[0] ? 1 : 0;
    if (costs[held] > kManyDecodes && !pointers_ && !sparse_)
      plans[held].spill = chunks_[1].back() > chunks_[0].back() ? 1 : 0;
    return plans[held];
  }

  Pair<const ArrayInfo*> sides_;
  Shape shape_;
  Shape ones_;
  /// Clipped to the shape. Empty for a flat side.
  Pair<Shape> chunks_;
  unsigned threads_;
  std::uint64_t memory_bytes_;
  bool sparse_;
  bool pointers_;
  std::size_t element_bytes_;
};

}  // namespace

Plan make_plan(const Pair<const ArrayInfo*>& sides, unsigned threads, std::uint64_t memory_bytes,
               bool sparse) {
  return Planner(sides, threads, memory_bytes, sparse).plan();
}

}  // namespace assay
