#include <algorithm>
#include <iostream>

#include "commands.hpp"
#include "core/fail.hpp"
#include "core/text.hpp"
#include "device/device.hpp"

namespace assay::cli {
namespace {

constexpr std::uint64_t kTransferBytes = 64 << 20;

constexpr const char* kDevicesFooter =
    R"(Rates are the best of three transfers of 64 MiB through pinned memory; a GB is 10^9 bytes.
Without kernels, two arrays on a device are compared by copying both to the host.

Exit status: 0, or 2 if a device that was found does not work.)";

std::string measurements(device::Device& device) {
  const device::Rates rates =
      measure_rates(device, std::min(kTransferBytes, device.description().max_allocation_bytes / 4));
  return fmt::format("upload {:.1f} GB/s, download {:.1f} GB/s, copy {:.1f} GB/s; {}", rates.upload / 1e9,
                     rates.download / 1e9, rates.copy / 1e9,
                     device.has_kernels() ? "runs Assay's kernels" : "no kernels");
}

int run_devices() {
  int status = 0;
  for (const device::RuntimeDevices& found : device::find_devices()) {
    if (found.devices.empty())
      std::cout << fmt::format("{}: none; {}\n", found.runtime, printable(found.why_none));
    for (std::size_t i = 0; i < found.devices.size(); ++i) {
      const device::Device::Description& about = found.devices[i]->description();
      std::cout << fmt::format("{} {}: {}, {}{}\n", found.runtime, i, printable(about.name),
                               size_text(about.memory_bytes), about.is_gpu ? "" : " (a CPU)")
                << std::flush;
      try {
        std::cout << "  " + measurements(*found.devices[i]) + '\n';
      } catch (const Error& error) {
        std::cout << fmt::format("  ERROR {}\n", printable(error.what(), 700));
        status = 2;
      }
    }
  }
  return status;
}

}  // namespace

Command add_devices(CLI::App& program) {
  CLI::App& app = *program.add_subcommand(
      "devices", "List the CUDA, HIP and OpenCL devices, and measure their transfers");
  app.footer(kDevicesFooter);
  return {&app, [](Launch& /*launch*/) { return run_devices(); }};
}

}  // namespace assay::cli
