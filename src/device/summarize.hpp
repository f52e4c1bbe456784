#pragma once

// Compares two arrays on the device that holds both, so that only the summary is copied to the host.

#include <array>
#include <optional>

#include "compare/kernel.hpp"
#include "core/strided.hpp"
#include "device/device.hpp"

namespace assay::device {

/// One side's numbers, in a device's memory.
struct DeviceNumbers {
  NumberFormat format;
  bool complex = false;
  /// Of the element [0, ..., 0].
  Address first;
  /// In bytes.
  Strides strides;
};

/// Its type, as the kernels know it. 0 if they have none.
[[nodiscard]] std::uint64_t code_of(const DeviceNumbers& side);
[[nodiscard]] bool is_aligned(const DeviceNumbers& side);

/// What `plain::summarize` would return for the elements in C order, by a kernel on the device that holds
/// both. Unset where the host must judge: on a device without kernels, and for long double, real against
/// complex numbers, 64-bit integers against floats, misaligned numbers, more than 8 axes that cannot be
/// merged, and an error beyond what a double holds. The shape must not be empty of elements.
[[nodiscard]] std::optional<Summary> summarize(Device& device, const std::array<DeviceNumbers, 2>& sides,
                                               const Shape& shape, const Tolerance& tolerance);

}  // namespace assay::device
