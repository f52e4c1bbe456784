// Checks the kernels of each device of one runtime against the plain kernel. It needs no other library, so
// that nvcc alone can build it. Usage: kernel_checks RUNTIME CASES. It exits 77 if there is no such device.

#include <assay/error.hpp>
#include <iostream>

#include "device/summarize.hpp"
#include "long_pair.hpp"

namespace assay::device {
namespace {

void require(bool holds, const std::string& claim) {
  if (!holds) throw Error(claim);
}

std::shared_ptr<const void> uploaded(Device& device, const void* data, std::size_t size_bytes,
                                     std::int64_t offset = 0) {
  std::shared_ptr<const void> memory = device.allocate(size_bytes + static_cast<std::size_t>(offset));
  const std::unique_ptr<Queue> queue = device.open_queue();
  queue->upload({static_cast<const std::byte*>(data), size_bytes}, {memory.get(), offset});
  queue->wait();
  return memory;
}

/// False if the kernel left it to the host.
bool agrees(Device& device, const std::array<Numbers, 2>& sides, std::size_t count,
            const Tolerance& tolerance, const std::string& what) {
  constexpr std::int64_t kOffset = 16;
  std::array<std::shared_ptr<const void>, 2> memory;
  std::array<DeviceNumbers, 2> operands;
  for (std::size_t i = 0; i < 2; ++i) {
    const std::size_t size = sides[i].element_bytes();
    memory[i] = uploaded(device, sides[i].data, count * size, kOffset);
    operands[i] = {
        sides[i].format, sides[i].complex, {memory[i].get(), kOffset}, {static_cast<std::int64_t>(size)}};
  }
  const std::optional<Summary> got = summarize(device, operands, {count}, tolerance);
  if (!got) return false;
  const std::string fault =
      disagreement(*got, plain::summarize(sides[0], sides[1], count, tolerance), tolerance.has_rough_norms);
  require(fault.empty(),
          what + ", " + sides[0].format.name() + " against " + sides[1].format.name() + ": " + fault);
  return true;
}

void check_random_pairs(Device& device, std::uint64_t cases) {
  std::uint64_t on_device = 0;
  for (std::uint64_t seed = 0; seed < cases; ++seed) {
    RandomPair pair(seed);
    on_device += agrees(device, {pair.side(0), pair.side(1)}, pair.count(), pair.tolerance(),
                        "seed " + std::to_string(seed))
                     ? 1U
                     : 0U;
  }
  require(on_device > cases / 2, "most pairs are compared on the device");
}

void check_screen(Device& device, std::uint64_t cases) {
  for (std::uint64_t seed = 0; seed < cases; ++seed) {
    LongPair pair(seed, std::array{kF32, kF16, kBF16}.at(seed % 3), 1 << 18);
    require(agrees(device, {pair.side(0), pair.side(1)}, pair.count(), pair.tolerance(),
                   "long, seed " + std::to_string(seed)),
            "long arrays are compared on the device");
  }
}

void check_every_16_bit_float(Device& device) {
  std::vector<std::uint16_t> words((1 << 16) + 1);
  for (std::size_t i = 0; i < words.size(); ++i) words[i] = static_cast<std::uint16_t>(i);
  for (const NumberFormat& format : {kF16, kBF16}) {
    const Numbers all{format, false, reinterpret_cast<const std::byte*>(words.data())};
    std::vector<float> values(words.size());
    for (std::size_t i = 0; i < values.size(); ++i)
      values[i] = static_cast<float>(decode_real(format, all.from(i).data));
    const Numbers widened{kF32, false, reinterpret_cast<const std::byte*>(values.data())};
    require(agrees(device, {all, widened}, words.size(), {}, "widened") &&
                agrees(device, {all, all.from(1)}, words.size() - 1, {.ulp = 1}, "neighbours"),
            "16-bit floats are compared on the device");
  }
}

void check_search(Device& device) {
  constexpr std::size_t kCount = 5'000'003;
  std::vector<std::array<std::uint8_t, 3>> items(kCount, {7, 7, 0});
  const std::vector<std::uint64_t> places{0, 8 * Channel::kBytes - 1, 8 * Channel::kBytes, kCount - 1};
  for (const std::uint64_t place : places) items[place] = {0, 7, 9};
  const std::shared_ptr<const void> memory = uploaded(device, items.data(), 3 * kCount);
  const std::array sought{std::byte{7}, std::byte{9}};
  std::vector<std::uint64_t> found;
  find_equal(device, {memory.get(), 1}, kCount, 3, sought, [&](std::uint64_t place) {
    found.push_back(place);
    return true;
  });
  require(found == places, "a search finds every match, in order");
}

int run(const std::string& runtime, std::uint64_t cases) {
  for (const RuntimeDevices& found : find_devices()) {
    if (found.runtime != runtime) continue;
    for (const DevicePtr& device : found.devices) {
      require(device->has_kernels(), device->description().name + " runs the kernels");
      check_random_pairs(*device, cases);
      check_screen(*device, cases / 25);
      check_every_16_bit_float(*device);
      check_search(*device);
      std::cout << runtime << ", " << device->description().name << ": the kernels agree with the host\n";
    }
    if (!found.devices.empty()) return 0;
    std::cout << "nothing was run: " << found.why_none << '\n';
  }
  return 77;
}

}  // namespace
}  // namespace assay::device

int main(int argc, char** argv) {
  try {
    assay::device::require(argc == 3, "usage: kernel_checks RUNTIME CASES");
    return assay::device::run(argv[1], std::stoull(argv[2]));
  } catch (const std::exception& error) {
    std::cerr << "FAIL: " << error.what() << '\n';
    return 1;
  }
}
