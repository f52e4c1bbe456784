#include "device/device.hpp"

#include <algorithm>
#include <assay/error.hpp>
#include <bit>
#include <chrono>
#include <cstring>

#include "device/kernels_on_host.hpp"
#include "device/runtime.hpp"

namespace assay::device {
namespace {

constexpr std::size_t kMaxIdleChannels = 64;
constexpr int kTimedRounds = 3;

static_assert(kMaxSoughtBytes == ASSAY_SOUGHT_BYTES);

}  // namespace

std::shared_ptr<Channel> Device::borrow_channel() {
  std::unique_ptr<Channel> channel;
  if (const std::scoped_lock lock(mutex_); !idle_channels_.empty()) {
    channel = std::move(idle_channels_.back());
    idle_channels_.pop_back();
  }
  if (!channel)
    channel = std::make_unique<Channel>(Channel{allocate_pinned(Channel::kBytes), nullptr, 0, open_queue()});
  return {channel.release(), [this](Channel* used) {
            std::unique_ptr<Channel> owned(used);
            try {
              owned->queue->wait();
            } catch (const Error&) {
              return;
            }
            const std::scoped_lock lock(mutex_);
            if (idle_channels_.size() < kMaxIdleChannels) idle_channels_.push_back(std::move(owned));
          }};
}

const void* Device::scratch_of(Channel& channel, std::size_t size_bytes) {
  if (channel.scratch_bytes < size_bytes) {
    const std::size_t rounded = std::bit_ceil(std::max(size_bytes, Channel::kBytes));
    channel.scratch = allocate(rounded);
    channel.scratch_bytes = rounded;
  }
  return channel.scratch.get();
}

std::span<const std::byte> Device::run_kernel(Channel& channel, const std::string& kernel, unsigned blocks,
                                              const void* first, const void* second,
                                              std::span<const std::byte> arguments,
                                              std::size_t result_bytes) {
  const void* scratch = scratch_of(channel, result_bytes);
  const std::span result(channel.pinned.get(), result_bytes);
  channel.queue->launch(kernel, blocks, first, second, scratch, arguments);
  channel.queue->download({scratch}, result);
  channel.queue->wait();
  return result;
}

std::vector<RuntimeDevices> find_devices() {
  std::vector<RuntimeDevices> all;
  for (const auto& [runtime, find] :
       {std::pair("CUDA", &cuda::find), {"HIP", &hip::find}, {"OpenCL", &opencl::find}}) {
    RuntimeDevices& found = all.emplace_back(RuntimeDevices{runtime});
    try {
      found.devices = find();
      if (found.devices.empty()) found.why_none = "it reports no device";
    } catch (const Error& error) {
      found.why_none = error.what();
    }
  }
  return all;
}

Rates measure_rates(Device& device, std::size_t size_bytes) {
  const std::shared_ptr<std::byte> pinned = device.allocate_pinned(size_bytes);
  const std::shared_ptr<const void> first = device.allocate(size_bytes);
  const std::shared_ptr<const void> second = device.allocate(size_bytes);
  const std::unique_ptr<Queue> queue = device.open_queue();
  const std::span host(pinned.get(), size_bytes);
  std::fill(host.begin(), host.end(), std::byte{1});
  const auto best_rate = [&](const auto& transfer) {
    double best = 0;
    for (int round = 0; round < kTimedRounds; ++round) {
      const auto start = std::chrono::steady_clock::now();
      transfer();
      queue->wait();
      const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
      best = std::max(best, static_cast<double>(size_bytes) / taken.count());
    }
    return best;
  };
  return {best_rate([&] { queue->upload(host, {first.get()}); }),
          best_rate([&] { queue->download({first.get()}, host); }),
          best_rate([&] { queue->copy({first.get()}, {second.get()}, size_bytes); })};
}

void find_equal(Device& device, Address first, std::uint64_t count, std::size_t stride_bytes,
                std::span<const std::byte> sought, const std::function<bool(std::uint64_t)>& visit) {
  if (sought.size() > kMaxSoughtBytes)
    throw Error("a device looks for at most " + std::to_string(kMaxSoughtBytes) + " bytes");
  const std::shared_ptr<Channel> channel = device.borrow_channel();
  kernels::SearchTask task{0, first.offset, stride_bytes, sought.size(), {}};
  std::memcpy(task.sought, sought.data(), sought.size());
  for (std::uint64_t done = 0; done < count; done += task.count) {
    task.count = std::min<std::uint64_t>(count - done, 8 * Channel::kBytes);
    task.offset = first.offset + static_cast<std::int64_t>(done * stride_bytes);
    const std::size_t mark_bytes = (task.count + 7) / 8;
    const std::span<const std::byte> marks =
        device.run_kernel(*channel, "search", static_cast<unsigned>(mark_bytes / ASSAY_BLOCK_THREADS + 1),
                          first.handle, first.handle, std::as_bytes(std::span(&task, 1)), mark_bytes);
    for (std::size_t byte = 0; byte < marks.size(); ++byte) {
      for (auto bits = std::to_integer<unsigned>(marks[byte]); bits != 0; bits &= bits - 1) {
        if (!visit(done + 8 * byte + static_cast<unsigned>(std::countr_zero(bits)))) return;
      }
    }
  }
}

}  // namespace assay::device
