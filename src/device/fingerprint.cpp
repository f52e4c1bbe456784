#include "device/fingerprint.hpp"

#include <algorithm>
#include <cmath>

#include "device/kernels_on_host.hpp"

namespace assay::device {
namespace {

using fingerprint::kTile;
using fingerprint::Sums;
using kernels::FingerprintShare;
using kernels::FingerprintTask;

constexpr std::uint64_t kSketchBlocksPerUnit = 4;
constexpr std::uint64_t kTilesPerBlock = ASSAY_BLOCK_THREADS / kTile;
/// With fewer items for each thread, its share would be no small part of what it read. The shares are folded
/// on the device, since those that are copied to the host cost much more.
constexpr std::uint64_t kFewestItems = 16;
constexpr std::uint64_t kFewestCopiedItems = 1024;
constexpr std::uint64_t kMostCopiedBlocks = 8;
/// With more, its sums could overflow.
constexpr std::uint64_t kMostItems = std::uint64_t{1} << (62 - ASSAY_DIGIT_BITS);
/// Below these, copying the block costs less.
constexpr std::uint64_t kFewestBytes = 2 * ASSAY_BLOCK_THREADS * sizeof(FingerprintShare);
constexpr std::uint64_t kShortestRun = 8;

std::optional<FingerprintTask> task_for(const DeviceNumbers& block, Box box, Shape shape) {
  Strides strides = block.strides;
  if (block.complex) {
    box.start.push_back(0);
    box.extent.push_back(2);
    shape.push_back(2);
    strides.push_back(block.format.size);
  }
  const std::uint64_t count = element_count(box.extent);
  FingerprintTask task{
      .places = {.codes = {code_of({block.format}), 0},
                 .offsets = {block.first.offset, static_cast<std::int64_t>(flat_index(box.start, shape))}},
      .run_length = run_length(box.extent, shape)};
  kernels::SummaryTask& places = task.places;
  if (places.codes[0] == 0 || !is_aligned(block) || count * block.format.size < kFewestBytes ||
      task.run_length < kShortestRun)
    return std::nullopt;
  const Strides index_strides = row_major_strides(shape, 1);
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    const auto length = static_cast<std::int64_t>(box.extent[axis]);
    if (length == 1) continue;
    const bool joins_the_last = places.axes > 0 &&
                                places.strides[0][places.axes - 1] == length * strides[axis] &&
                                places.strides[1][places.axes - 1] == length * index_strides[axis];
    if (!joins_the_last && places.axes == ASSAY_MAX_AXES) return std::nullopt;
    if (!joins_the_last) places.lengths[places.axes++] = 1;
    places.lengths[places.axes - 1] *= box.extent[axis];
    places.strides[0][places.axes - 1] = strides[axis];
    places.strides[1][places.axes - 1] = index_strides[axis];
  }
  task.tiles_per_run = divide_up(task.run_length + kTile - 1, kTile);
  task.items = count / task.run_length * task.tiles_per_run;
  return task;
}

Sums run(Device& device, const DeviceNumbers& block, FingerprintTask task, int level) {
  task.scale = std::ldexp(1.0, -fingerprint::unit_of(level));
  const auto blocks_for = [&](std::uint64_t items_each) {
    return divide_up(task.items, items_each * kTilesPerBlock);
  };
  // Folding may give one thread nearly twice the items of another.
  const std::uint64_t folded =
      std::max(std::min(blocks_for(kFewestCopiedItems), kMostCopiedBlocks), blocks_for(kMostItems / 2));
  const std::uint64_t blocks = std::max(
      folded, std::min(blocks_for(kFewestItems), kSketchBlocksPerUnit * device.description().compute_units));
  task.shares = blocks * ASSAY_BLOCK_THREADS;
  std::vector<FingerprintShare> shares(folded * ASSAY_BLOCK_THREADS);
  const std::span bytes = std::as_writable_bytes(std::span(shares));
  {
    const std::shared_ptr<Channel> channel = device.borrow_channel();
    const void* results = device.scratch_of(*channel, task.shares * sizeof(FingerprintShare));
    for (const auto& [kernel, count] :
         {std::pair("take_fingerprint", blocks), std::pair("fold_fingerprint", folded)}) {
      channel->queue->launch(kernel, static_cast<unsigned>(count), block.first.handle, block.first.handle,
                             results, std::as_bytes(std::span(&task, 1)));
    }
    channel->queue->download({results}, bytes);
    channel->queue->wait();
  }
  Sums sums;
  sums.reach(level);
  for (std::size_t thread = 0; thread < shares.size(); ++thread) {
    const FingerprintShare& share = shares[thread];
    sums.totals.hash.add(fingerprint::Hash{share.hash[0], share.hash[1]});
    sums.totals.marks.add({share.nans,
                           share.infinities,
                           0,
                           {share.places[0], share.places[1]},
                           {share.bits[0], share.bits[1]}});
    sums.totals.squares.add(std::to_array(share.squares));
    sums.widen(share.min, share.max);
    for (std::size_t row = 0; row < fingerprint::kRows; ++row)
      sums.slots[row * kTile + thread % kTile].add(std::to_array(share.digits[row]));
  }
  return sums;
}

}  // namespace

std::optional<Sums> fingerprint_sums(Device& device, const DeviceNumbers& block, const Box& box,
                                     const Shape& shape) {
  const std::optional<FingerprintTask> task = task_for(block, box, shape);
  if (!task || !device.has_kernels()) return std::nullopt;
  Sums sums = run(device, block, *task, 0);
  const Quad largest = std::max(-sums.totals.min, sums.totals.max);
  if (!block.format.is_float() || largest <= 0) {
    sums.slots.clear();
    return sums;
  }
  const int level = fingerprint::level_of(largest);
  if (!std::isnormal(std::ldexp(1.0, -fingerprint::unit_of(level)))) return std::nullopt;
  return level == 0 ? std::move(sums) : run(device, block, *task, level);
}

}  // namespace assay::device
