// Times the kernel that compares two arrays on each device, against a copy there. It needs no other library,
// so that nvcc alone can build it. Usage: devices [RUNTIME]

#include <algorithm>
#include <assay/error.hpp>
#include <chrono>
#include <cstdio>
#include <random>

#include "device/summarize.hpp"

namespace assay::device {
namespace {

constexpr std::size_t kPatternBytes = 4 << 20;
constexpr int kRounds = 5;

/// Numbers from 1 to 2. With `noise`, about half have another last bit.
std::shared_ptr<const void> filled(Device& device, const NumberFormat& format, std::size_t size_bytes,
                                   bool noise) {
  std::mt19937_64 random(1);
  std::vector<std::byte> pattern(kPatternBytes);
  for (std::size_t offset = 0; offset < pattern.size(); offset += format.size) {
    const std::uint64_t bits = random();
    const std::uint64_t word =
        (static_cast<std::uint64_t>(format.bias) << format.bits | bits >> (64 - format.bits)) ^
        (noise ? bits & 1 : 0);
    std::memcpy(&pattern[offset], &word, format.size);
  }
  std::shared_ptr<const void> memory = device.allocate(size_bytes);
  const std::unique_ptr<Queue> queue = device.open_queue();
  for (std::size_t offset = 0; offset < size_bytes; offset += kPatternBytes)
    queue->upload(pattern, {memory.get(), static_cast<std::int64_t>(offset)});
  queue->wait();
  return memory;
}

template <class Work>
double seconds_of(Work work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

/// A copy reads one array and writes another, and a comparison reads two, so both move the same bytes.
void race(Device& device, const NumberFormat& format, std::size_t size_bytes) {
  const auto reference = filled(device, format, size_bytes, false);
  const auto candidate = filled(device, format, size_bytes, true);
  const auto target = device.allocate(size_bytes);
  const std::unique_ptr<Queue> queue = device.open_queue();
  const std::array<DeviceNumbers, 2> sides{DeviceNumbers{format, false, {reference.get()}, {format.size}},
                                           {format, false, {candidate.get()}, {format.size}}};
  double compare = INFINITY;
  double copy = INFINITY;
  for (int round = 0; round < kRounds; ++round) {
    compare = std::min(compare, seconds_of([&] {
                         const Summary summary =
                             summarize(device, sides, {size_bytes / format.size}, {.rtol = 0.01}).value();
                         if (summary.mismatches != 0 || summary.max_ulp != 1)
                           throw Error("the kernel's result is wrong");
                       }));
    copy = std::min(copy, seconds_of([&] {
                      queue->copy({reference.get()}, {target.get()}, size_bytes);
                      queue->wait();
                    }));
  }
  std::printf("%s %zu MiB: %.3f ms, %.1f GB/s; %.0f%% of a copy%s\n", format.name().c_str(), size_bytes >> 20,
              1e3 * compare, 2e-9 * static_cast<double>(size_bytes) / compare, 100 * copy / compare,
              device.description().is_gpu ? ", wanted 80%" : "");
}

}  // namespace
}  // namespace assay::device

int main(int argc, char** argv) try {
  using namespace assay;
  for (const device::RuntimeDevices& found : device::find_devices()) {
    if (argc > 1 && found.runtime != argv[1]) continue;
    for (const device::DevicePtr& device : found.devices) {
      if (!device->has_kernels()) continue;
      std::printf("%s, %s\n", found.runtime.c_str(), device->description().name.c_str());
      for (const NumberFormat& format : {kF64, kF32, kF16, kBF16})
        device::race(*device, format, device->description().is_gpu ? 1 << 30 : 64 << 20);
    }
  }
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
