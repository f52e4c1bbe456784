// HIP through its runtime, by the calls that ROCm 5 and later have in common. Assay has no HIP kernels.

#include <array>
#include <assay/error.hpp>
#include <future>

#include "device/runtime.hpp"

namespace assay::device::hip {
namespace {

// The runtime's own numbers.
constexpr unsigned kNonBlockingStream = 1;
constexpr unsigned kPortablePinning = 1;
constexpr int kAnyDirection = 4;
constexpr int kPointerDevice = 9;

/// It does not know the pointer, or is not started, has shut down, or has no driver or device.
bool means_unknown_pointer(int status) {
  return status == 1 || status == 3 || status == 4 || status == 35 || status == 100 || status == 101;
}

void check(const Library& runtime, const char* function, int status) {
  if (status == 0) return;
  const char* cause = reinterpret_cast<const char* (*)(int)>(runtime.symbol("hipGetErrorString"))(status);
  throw Error(std::string("HIP's ") + function + " failed: " + cause);
}

/// Makes its calls on one card, and leaves the thread's choice as it was.
struct Card {
  template <class... Arguments>
  int status_of(const char* function, Arguments... arguments) const {
    int before = 0;
    int status = runtime.status_of("hipGetDevice", &before);
    if (status == 0 && before != ordinal) status = runtime.status_of("hipSetDevice", ordinal);
    if (status != 0) return status;
    status = runtime.status_of(function, arguments...);
    if (before != ordinal) runtime.status_of("hipSetDevice", before);
    return status;
  }

  template <class... Arguments>
  void call(const char* function, Arguments... arguments) const {
    check(runtime, function, status_of(function, arguments...));
  }

  Library runtime;
  int ordinal;
};

class HipQueue : public Queue {
 public:
  explicit HipQueue(const Card& card) : card_(card) {
    card_.call("hipStreamCreateWithFlags", &stream_, kNonBlockingStream);
  }
  HipQueue(const HipQueue&) = delete;
  HipQueue& operator=(const HipQueue&) = delete;
  ~HipQueue() override {
    card_.status_of("hipStreamSynchronize", stream_);
    card_.status_of("hipStreamDestroy", stream_);
  }

  void download(Address from, std::span<std::byte> to) override {
    transfer(pointer_at(from), to.data(), to.size());
  }
  void upload(std::span<const std::byte> from, Address to) override {
    transfer(from.data(), pointer_at(to), from.size());
  }
  void copy(Address from, Address to, std::size_t size_bytes) override {
    transfer(pointer_at(from), pointer_at(to), size_bytes);
  }
  void clear(Address at, std::size_t size_bytes) override {
    card_.call("hipMemsetAsync", pointer_at(at), 0, size_bytes, stream_);
  }
  void launch(const std::string& kernel, unsigned /*blocks*/, const void* /*first*/, const void* /*second*/,
              const void* /*result*/, std::span<const std::byte> /*arguments*/) override {
    throw Error("Assay has no HIP kernel " + kernel);
  }
  void wait() override { card_.call("hipStreamSynchronize", stream_); }

 private:
  void transfer(const void* from, void* to, std::size_t size_bytes) {
    card_.call("hipMemcpyAsync", to, from, size_bytes, kAnyDirection, stream_);
  }

  Card card_;
  void* stream_ = nullptr;
};

class HipDevice : public Device {
 public:
  explicit HipDevice(const Card& card) : Device(describe(card)), card_(card) {}

  std::shared_ptr<const void> allocate(std::size_t size_bytes) override {
    void* memory = nullptr;
    card_.call("hipMalloc", &memory, size_bytes);
    return {memory, [card = card_](void* used) { card.status_of("hipFree", used); }};
  }

  std::shared_ptr<std::byte> allocate_pinned(std::size_t size_bytes) override {
    void* memory = nullptr;
    card_.call("hipHostMalloc", &memory, size_bytes, kPortablePinning);
    return {static_cast<std::byte*>(memory),
            [card = card_](void* used) { card.status_of("hipHostFree", used); }};
  }

  std::unique_ptr<Queue> open_queue() override { return std::make_unique<HipQueue>(card_); }
  bool has_kernels() override { return false; }

 private:
  static Description describe(const Card& card) {
    std::array<char, 256> name{};
    std::size_t memory_bytes = 0;
    card.call("hipDeviceGetName", name.data(), static_cast<int>(name.size() - 1), card.ordinal);
    card.call("hipDeviceTotalMem", &memory_bytes, card.ordinal);
    return {"HIP", name.data(), memory_bytes, memory_bytes};
  }

  Card card_;
};

/// Negative if the runtime does not know the pointer.
int card_of(const Library& runtime, const void* pointer) {
  int ordinal = -1;
  const int status = runtime.status_of("hipPointerGetAttribute", static_cast<void*>(&ordinal), kPointerDevice,
                                       const_cast<void*>(pointer));
  if (status == 0) return ordinal;
  runtime.status_of("hipGetLastError");  // Or the program would take it for its own.
  if (!means_unknown_pointer(status)) check(runtime, "hipPointerGetAttribute", status);
  return -1;
}

}  // namespace

std::vector<DevicePtr> find() {
  std::string cause;
  std::optional<Library> runtime = Library::in_use("libamdhip64");
  if (!runtime)
    runtime =
        Library::load({"libamdhip64.so", "libamdhip64.so.7", "libamdhip64.so.6", "libamdhip64.so.5"}, cause);
  if (!runtime) throw Error("ROCm's runtime is not installed (" + cause + ")");
  int count = 0;
  check(*runtime, "hipGetDeviceCount", runtime->status_of("hipGetDeviceCount", &count));
  std::vector<DevicePtr> devices(static_cast<std::size_t>(count));
  for (int i = 0; i < count; ++i)
    devices[static_cast<std::size_t>(i)] = std::make_shared<HipDevice>(Card{*runtime, i});
  return devices;
}

std::optional<Residence> reach(const void* pointer, void* stream) {
  const std::optional<Library> runtime = Library::in_use("libamdhip64");
  if (!runtime) return std::nullopt;
  // Any call may overwrite its thread's last error, which the program may not have looked at yet.
  const int pending = runtime->status_of("hipPeekAtLastError");
  const auto ask = [&] { return card_of(*runtime, pointer); };
  const Card card{*runtime, pending == 0 ? ask() : std::async(std::launch::async, ask).get()};
  if (card.ordinal < 0 && stream == nullptr) return std::nullopt;
  check(*runtime, "call before the check, which hipGetLastError has not cleared,", pending);

  // The handles of the default streams mean those of the caller's card.
  if (stream != nullptr)
    check(*runtime, "hipStreamSynchronize", runtime->status_of("hipStreamSynchronize", stream));
  if (card.ordinal < 0) return Residence{nullptr, {pointer}};
  if (stream == nullptr) {
    check(*runtime, "hipDeviceSynchronize", runtime->status_of("hipDeviceSynchronize"));
    card.call("hipDeviceSynchronize");
  }
  // Not kept from one check to the next, since nothing tells when hipDeviceReset has destroyed its streams.
  return Residence{std::make_shared<HipDevice>(card), {pointer}};
}

}  // namespace assay::device::hip
