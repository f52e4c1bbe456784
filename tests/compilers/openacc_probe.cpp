// A program with a stand-in for an OpenACC runtime. It is strict where a real one is: the device has its own
// memory, queued work is done only when somebody waits for it, and each thread has its own current device.
// Usage: openacc_probe GAIN

#include <assay/assay.hpp>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <numeric>
#include <vector>

namespace {

constexpr int kType = 4;
constexpr int kCard = 1;
/// Large enough for Assay to read it on several threads.
constexpr std::size_t kCells = 1 << 20;

std::vector<double> host(kCells);
std::vector<double> device(kCells);
std::function<void()> queued;
thread_local int current_card = 0;

void copy(void* to, const void* from, std::size_t size_bytes) {
  if (current_card != kCard) std::abort();
  std::memcpy(to, from, size_bytes);
}

}  // namespace

#pragma GCC visibility push(default)
extern "C" {
void* acc_deviceptr(const void* pointer) {
  const std::size_t offset =
      reinterpret_cast<std::uintptr_t>(pointer) - reinterpret_cast<std::uintptr_t>(host.data());
  return offset < kCells * sizeof(double) ? reinterpret_cast<char*>(device.data()) + offset : nullptr;
}
int acc_get_device_type() { return kType; }
int acc_get_device_num(int type) { return type == kType ? current_card : -1; }
void acc_set_device_num(int card, int type) { current_card = type == kType ? card : -1; }
void acc_wait_all() {
  if (queued) queued();
  queued = nullptr;
}
void acc_memcpy_from_device(void* to, const void* from, std::size_t size_bytes) {
  copy(to, from, size_bytes);
}
void acc_memcpy_to_device(void* to, const void* from, std::size_t size_bytes) { copy(to, from, size_bytes); }
}
#pragma GCC visibility pop

int main(int /*count*/, char** arguments) {
  acc_set_device_num(kCard, kType);
  queued = [&] { std::iota(device.begin(), device.end(), std::atof(arguments[1])); };
  {
    const assay::Scope scope("kernel");
    assay::output("field", host);
  }
  std::printf("host %g, device %g\n", host[0], device[0]);
}
