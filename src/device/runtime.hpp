#pragma once

// What each back end (CUDA, HIP and OpenCL) provides: a list of its devices, and the device that holds an
// array of the program's.

#include <optional>

#include "device/device.hpp"

namespace assay::device {

[[nodiscard]] inline void* pointer_at(Address address) {
  return const_cast<std::byte*>(static_cast<const std::byte*>(address.handle)) + address.offset;
}

/// Where a caller's array is.
struct Residence {
  /// Null for memory that the host reads directly.
  DevicePtr device;
  Address address;
};

// Each `find` throws if its runtime cannot be started, and says how to get it.
// Each `locate_and_wait` finishes the work that was queued on the stream, or with none on the pointer's
// device and the thread's own. It is unset for a pointer that its runtime does not know, unless it could wait
// for the stream. It starts no runtime that the program has not loaded.

namespace cuda {
[[nodiscard]] std::vector<DevicePtr> find();
[[nodiscard]] std::optional<Residence> locate_and_wait(const void* pointer, std::size_t size_bytes,
                                                       void* stream);
}  // namespace cuda

namespace hip {
[[nodiscard]] std::vector<DevicePtr> find();
[[nodiscard]] std::optional<Residence> locate_and_wait(const void* pointer, void* stream);
}  // namespace hip

namespace opencl {
[[nodiscard]] std::vector<DevicePtr> find();
/// Throws unless the buffer has the bytes from `address` up to `end_exclusive`.
[[nodiscard]] Residence locate_and_wait(Address address, std::int64_t end_exclusive, void* queue);
}  // namespace opencl

}  // namespace assay::device
