#pragma once

// Finds the device's copy of an array that OpenMP target or OpenACC has mapped. Assay links neither runtime:
// it asks those that the program has loaded.

#include "device/runtime.hpp"

namespace assay::device::offload {

struct DeviceCopy {
  /// Its device copies through the runtime's own functions, and has no kernels.
  Residence residence;
  /// If set, the array is mapped, but this keeps Assay from reading the device's copy.
  std::string obstacle = {};
};

/// For the bytes from `lowest` on, once the work that OpenACC has queued has finished. Unset if the host has
/// the only copy.
[[nodiscard]] std::optional<DeviceCopy> find_copy(const void* lowest, std::size_t size_bytes);

}  // namespace assay::device::offload
