#include "paged/backing.hpp"

#include <unistd.h>

#include <algorithm>

#include "core/fail.hpp"
#include "device/runtime.hpp"
#include "paged/device_store.hpp"
#include "paged/file_store.hpp"

namespace assay {
namespace paged {
namespace {

constexpr std::size_t kTimedBytes = 4 << 20;

/// Whether the kernel shows a driver of any kind of graphics card.
bool has_card_driver() {
  const auto nodes = {"/dev/dri", "/dev/nvidiactl", "/dev/kfd", "/dev/dxg", "/dev/mali0", "/dev/kgsl-3d0"};
  return std::any_of(nodes.begin(), nodes.end(), [](const char* node) { return access(node, F_OK) == 0; });
}

/// Starting an OpenCL for the processor costs 60 MiB, so that is not done just to learn that there is no
/// card.
std::vector<device::RuntimeDevices> find_for(Backing backing) {
  if (backing == Backing::File) return {};
  if (backing != Backing::Automatic || has_card_driver()) return device::find_devices();
  std::vector<device::RuntimeDevices> found;
  for (const auto& [runtime, find] : {std::pair("CUDA", &device::cuda::find), {"HIP", &device::hip::find}}) {
    try {
      found.push_back({runtime, find()});
    } catch (const Error& error) {
      found.push_back({runtime, {}, error.what()});
    }
  }
  return found;
}

double weight_of(device::Device& device, Spread spread) {
  if (spread == Spread::Equally) return 1;
  if (spread == Spread::ByMemory) return static_cast<double>(device.description().memory_bytes);
  const device::Rates rates = device::measure_rates(device, kTimedBytes);
  return 1 / (1 / rates.upload + 1 / rates.download);
}

[[noreturn]] void fail_for_lack_of_devices(Backing backing,
                                           const std::vector<device::RuntimeDevices>& found) {
  std::string reasons;
  for (const device::RuntimeDevices& runtime : found)
    reasons += fmt::format("\n  {}: {}", runtime.runtime,
                           runtime.devices.empty()
                               ? runtime.why_none
                               : "it has only the host's processor, which needs Backing::AllDevices");
  fail("there is no {} for a paged array{}", backing == Backing::Gpus ? "graphics card" : "device", reasons);
}

}  // namespace

std::vector<device::DevicePtr> devices_for(Backing backing,
                                           const std::vector<device::RuntimeDevices>& found) {
  std::vector<device::DevicePtr> chosen;
  if (backing == Backing::File) return chosen;
  for (const device::RuntimeDevices& runtime : found) {
    const bool cards_are_listed = runtime.runtime == "OpenCL" && !chosen.empty();
    for (const device::DevicePtr& device : runtime.devices) {
      if (device->description().is_gpu ? !cards_are_listed : backing == Backing::AllDevices)
        chosen.push_back(device);
    }
  }
  return chosen;
}

std::unique_ptr<Store> make_store(const Geometry& geometry, const PagedOptions& options,
                                  const std::vector<device::RuntimeDevices>& found) {
  const std::vector<device::DevicePtr> devices = devices_for(options.backing, found);
  const bool may_use_file = options.backing == Backing::Automatic || options.backing == Backing::File;
  if (devices.empty() && !may_use_file) fail_for_lack_of_devices(options.backing, found);
  if (devices.empty()) return file_store(geometry, options.folder);

  std::vector<double> weights = options.weights;
  if (weights.empty()) {
    for (const device::DevicePtr& device : devices)
      weights.push_back(devices.size() == 1 ? 1 : weight_of(*device, options.spread));
  }
  if (weights.size() != devices.size())
    fail("there are {} weights for {} devices; assay::paging_devices lists them", weights.size(),
         devices.size());
  PageDistribution distribution(weights);
  try {
    return device_store(geometry, devices, std::move(distribution));
  } catch (const Error&) {
    if (!may_use_file) throw;
    return file_store(geometry, options.folder);
  }
}

std::unique_ptr<Store> make_store(const Geometry& geometry, const PagedOptions& options) {
  return make_store(geometry, options, find_for(options.backing));
}

}  // namespace paged

std::vector<std::string> paging_devices(Backing backing) {
  std::vector<std::string> names;
  for (const device::DevicePtr& device : paged::devices_for(backing, paged::find_for(backing)))
    names.push_back(device->description().name);
  return names;
}

}  // namespace assay
