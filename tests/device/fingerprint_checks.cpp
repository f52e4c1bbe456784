// Holds the fingerprint kernel to the host's sums, on every device of a runtime. It exits with 77 if there is
// none. Usage: fingerprint_checks RUNTIME CASES

#include <algorithm>
#include <iostream>
#include <numeric>

#include "core/fail.hpp"
#include "core/memory_array.hpp"
#include "device/fingerprint.hpp"
#include "fingerprint/random_block.hpp"

namespace assay::device {
namespace {

/// A block with ghosts, whose axes lie in any order and direction, somewhere in a larger array. Returns
/// whether the kernel took it.
bool check_random_block(Device& device, std::mt19937_64& random) {
  Box box{{}, {1 + random() % 40, 1 + random() % 50, 1 + random() % 200}};
  Shape shape;
  Shape with_ghosts;
  for (const std::uint64_t length : box.extent) {
    box.start.push_back(random() % 3 == 0 ? random() % 100'000 : 0);
    shape.push_back(box.start.back() + length);
    with_ghosts.push_back(length + random() % 2);
  }
  const fingerprint::RandomNumbers numbers(random, element_count(with_ghosts));
  const DataType& type = numbers.type;
  std::array<std::size_t, 3> fastest_first{2, 1, 0};
  if (random() % 3 == 0) std::shuffle(fastest_first.begin(), fastest_first.end(), random);
  Strides strides(3);
  std::int64_t first = 0;
  auto stride = static_cast<std::int64_t>(type.size);
  for (const std::size_t axis : fastest_first) {
    const bool backwards = random() % 8 == 0;
    const auto length = static_cast<std::int64_t>(with_ghosts[axis]);
    strides[axis] = backwards ? -stride : stride;
    first += backwards ? stride * (length - 1) : 0;
    stride *= length;
  }

  const std::shared_ptr<const void> memory = device.allocate(numbers.bytes.size());
  device.open_queue()->upload(numbers.bytes, {memory.get()});
  const std::optional<fingerprint::Sums> sums = fingerprint_sums(
      device, {type.number, type.kind == DataType::Kind::Complex, {memory.get(), first}, strides}, box,
      shape);
  if (!sums) return false;
  fingerprint::FingerprintBuilder builder({type, shape});
  builder.merge({*sums});
  const MemoryArray block({type, box.extent}, numbers.bytes.data() + first, Shape(3, 0), strides);
  const std::string wanted = words_of(fingerprint::gathered(block, box.start, shape).fingerprint());
  if (const std::string got = words_of(builder.fingerprint()); got != wanted)
    fail("the kernel gives\n{:.400}\nand the host\n{:.400}", got, wanted);
  return true;
}

int run(const std::string& runtime, std::uint64_t cases) {
  int status = 77;
  for (const RuntimeDevices& found : find_devices()) {
    if (found.runtime != runtime) continue;
    for (const DevicePtr& device : found.devices) {
      std::mt19937_64 random(1);
      std::uint64_t taken = 0;
      for (std::uint64_t i = 0; i < cases; ++i) taken += check_random_block(*device, random) ? 1U : 0U;
      if (taken < cases / 2) fail("the kernel took only {} of {} blocks", taken, cases);
      std::cout << device->description().name << ": " << taken << " fingerprints agree with the host's\n";
      status = 0;
    }
  }
  return status;
}

}  // namespace
}  // namespace assay::device

int main(int argc, char** argv) {
  try {
    if (argc != 3) assay::fail("usage: fingerprint_checks RUNTIME CASES");
    return assay::device::run(argv[1], std::stoull(argv[2]));
  } catch (const std::exception& error) {
    std::cerr << "FAIL: " << error.what() << '\n';
    return 1;
  }
}
