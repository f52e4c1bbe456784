#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <vector>

// Graphics cards and the like. Their runtimes are loaded when they are needed, so one build runs with or
// without them. Every failure throws `Error`. This folder needs no other library, so nvcc alone can build all
// of it but `resident_array` and `offload`.
namespace assay::device {

/// A place in a device's memory.
struct Address {
  /// A pointer, or an OpenCL buffer.
  const void* handle = nullptr;
  std::int64_t offset = 0;

  [[nodiscard]] Address operator+(std::int64_t bytes) const { return {handle, offset + bytes}; }
};

/// Runs transfers and kernels in order, while its caller goes on. One thread uses it at a time, and different
/// queues run at once. Host memory must stay as it is until `wait` returns. Destroying it waits too.
class Queue {
 public:
  /// CUDA's limit.
  static constexpr std::int64_t kMaxPitchBytes = INT32_MAX;

  virtual ~Queue() = default;

  virtual void download(Address from, std::span<std::byte> to) = 0;
  virtual void upload(std::span<const std::byte> from, Address to) = 0;
  /// Cuts `from` into rows, and puts them `pitch_bytes` apart, which is from `row_bytes` to `kMaxPitchBytes`.
  /// The bytes between them are not touched.
  virtual void upload_rows(std::span<const std::byte> from, Address to, std::size_t row_bytes,
                           std::size_t pitch_bytes) = 0;
  virtual void copy(Address from, Address to, std::size_t size_bytes) = 0;
  virtual void clear(Address at, std::size_t size_bytes) = 0;
  /// Starts a kernel of kernels.h on `blocks` blocks of threads. Only if the device `has_kernels`.
  virtual void launch(const std::string& kernel, unsigned blocks, const void* first, const void* second,
                      const void* result, std::span<const std::byte> arguments) = 0;
  /// Throws if anything since the last wait failed.
  virtual void wait() = 0;
};

/// A queue with some memory on both ends.
struct Channel {
  static constexpr std::size_t kBytes = 512 << 10;

  std::shared_ptr<std::byte> pinned;
  /// On the device. Null until a kernel needs it.
  std::shared_ptr<const void> scratch;
  std::size_t scratch_bytes = 0;
  /// Last, so that it has finished before its memory goes.
  std::unique_ptr<Queue> queue;
};

/// Any thread may use it. What it returns must not outlive it.
class Device {
 public:
  struct Description {
    /// "CUDA", "HIP" or "OpenCL".
    std::string runtime;
    std::string name;
    std::uint64_t memory_bytes = 0;
    /// The most that `allocate` can give at once.
    std::uint64_t max_allocation_bytes = 0;
    unsigned compute_units = 1;
    /// False for an OpenCL device that is the host's own processor.
    bool is_gpu = true;
  };

  explicit Device(Description description) : description_(std::move(description)) {}
  virtual ~Device() = default;

  [[nodiscard]] const Description& description() const { return description_; }
  /// Uninitialised memory. The pointer is the `handle` of its addresses.
  [[nodiscard]] virtual std::shared_ptr<const void> allocate(std::size_t size_bytes) = 0;
  /// Host memory that transfers reach directly. Any other host memory works too, more slowly.
  [[nodiscard]] virtual std::shared_ptr<std::byte> allocate_pinned(std::size_t size_bytes) = 0;
  [[nodiscard]] virtual std::unique_ptr<Queue> open_queue() = 0;
  /// Whether Assay's kernels run on it. The first call loads them.
  [[nodiscard]] virtual bool has_kernels() = 0;

  /// Channels are slow to make, so each goes back to the device when it is dropped, if it has not failed.
  [[nodiscard]] std::shared_ptr<Channel> borrow_channel();

  /// The channel's scratch memory, with at least this size. It only grows, since freeing memory may wait for
  /// all work on the device.
  const void* scratch_of(Channel& channel, std::size_t size_bytes);

  /// Runs a kernel whose result goes to the channel's scratch memory, and returns that from its pinned
  /// memory.
  std::span<const std::byte> run_kernel(Channel& channel, const std::string& kernel, unsigned blocks,
                                        const void* first, const void* second,
                                        std::span<const std::byte> arguments, std::size_t result_bytes);

 protected:
  /// For a destructor that releases what the channels need.
  void drop_channels() { idle_channels_.clear(); }

 private:
  Description description_;
  std::mutex mutex_;
  std::vector<std::unique_ptr<Channel>> idle_channels_;
};

using DevicePtr = std::shared_ptr<Device>;

/// What one runtime has.
struct RuntimeDevices {
  std::string runtime;
  std::vector<DevicePtr> devices = {};
  /// Why there are none, and how to get some.
  std::string why_none = {};
};

/// CUDA, HIP and OpenCL, in that order. It starts each runtime that is installed. A card that two of them
/// serve is listed under both.
[[nodiscard]] std::vector<RuntimeDevices> find_devices();

/// Bytes a second, over a few transfers through pinned memory.
struct Rates {
  double upload = 0;
  double download = 0;
  /// Within the device, counting each byte once.
  double copy = 0;
};

[[nodiscard]] Rates measure_rates(Device& device, std::size_t size_bytes);

/// The most bytes that `find_equal` looks for.
inline constexpr std::size_t kMaxSoughtBytes = 64;

/// Looks at `count` places, `stride_bytes` apart, with a kernel. Calls `visit` with the number of each that
/// holds these bytes, in order, for as long as it returns true. The device must have kernels.
void find_equal(Device& device, Address first, std::uint64_t count, std::size_t stride_bytes,
                std::span<const std::byte> sought, const std::function<bool(std::uint64_t)>& visit);

}  // namespace assay::device
