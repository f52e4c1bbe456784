#pragma once

#include "device/device.hpp"
#include "paged/spread.hpp"
#include "paged/store.hpp"

namespace assay::paged {

/// Takes all its memory at once, and throws if a device has no room for its share.
[[nodiscard]] std::unique_ptr<Store> device_store(const Geometry& geometry,
                                                  const std::vector<device::DevicePtr>& devices,
                                                  Dealer dealer);

}  // namespace assay::paged
