#pragma once

// Chooses where a paged array keeps the pages that are not in its cache: on graphics cards, or in a file.

#include <assay/paged/options.hpp>

#include "device/device.hpp"
#include "paged/store.hpp"

namespace assay::paged {

/// Counts each card once. Runtimes name a card differently, so OpenCL's count only if no other has any.
[[nodiscard]] std::vector<device::DevicePtr> devices_for(Backing backing,
                                                         const std::vector<device::RuntimeDevices>& found);

/// The store that the options ask for, on these devices or on those of the machine.
[[nodiscard]] std::unique_ptr<Store> make_store(const Geometry& geometry, const PagedOptions& options,
                                                const std::vector<device::RuntimeDevices>& found);
[[nodiscard]] std::unique_ptr<Store> make_store(const Geometry& geometry, const PagedOptions& options);

}  // namespace assay::paged
