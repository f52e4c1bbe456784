#pragma once

// Keeps a paged array's pages in the memory of one or more devices.

#include "device/device.hpp"
#include "paged/distribution.hpp"
#include "paged/store.hpp"

namespace assay::paged {

/// Takes all its memory at once, and throws if a device has no room for its share.
[[nodiscard]] std::unique_ptr<Store> device_store(const Geometry& geometry,
                                                  const std::vector<device::DevicePtr>& devices,
                                                  PageDistribution distribution);

}  // namespace assay::paged
