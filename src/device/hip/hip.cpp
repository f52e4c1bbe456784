// HIP through its runtime, by the calls that ROCm 5 and later have in common. Assay has no HIP kernels.

#include <array>
#include <assay/error.hpp>
#include <future>
#include <list>
#include <map>

#include "device/hip/api.hpp"
#include "device/runtime.hpp"

namespace assay::device::hip {
namespace {

/// It does not know the pointer, or is not started, has shut down, or has no driver or device.
bool means_unknown_pointer(Status status) {
  return status == Status::InvalidValue || status == Status::NotInitialized ||
         status == Status::Deinitialized || status == Status::InsufficientDriver ||
         status == Status::NoDevice || status == Status::InvalidDevice;
}

/// A healthy program leaves these behind, by polling a stream or by enabling peer access twice.
bool is_harmless(Status status) {
  return status == Status::NotReady || status == Status::PeerAccessAlreadyEnabled;
}

void check(const Runtime& runtime, const char* function, Status status) {
  if (status == Status::Success) return;
  throw Error(std::string("HIP's ") + function + " failed: " + runtime.hipGetErrorString(status));
}

/// Makes its calls on one card, and leaves the thread's choice as it was.
struct Card {
  /// `function` is a member such as `&Runtime::hipMalloc`.
  template <class Member, class... Arguments>
  Status status_of(Member function, Arguments... arguments) const {
    const auto address = (runtime->*function).address();
    int before = 0;
    Status status = runtime->hipGetDevice(&before);
    if (status == Status::Success && before != ordinal) status = runtime->hipSetDevice(ordinal);
    if (status != Status::Success) return status;
    status = address(arguments...);
    if (before != ordinal) runtime->hipSetDevice(before);
    return status;
  }

  template <class Member, class... Arguments>
  void call(Member function, Arguments... arguments) const {
    check(*runtime, (runtime->*function).name(), status_of(function, arguments...));
  }

  const Runtime* runtime;
  int ordinal;
};

class HipQueue : public Queue {
 public:
  explicit HipQueue(const Card& card) : card_(card) {
    card_.call(&Runtime::hipStreamCreateWithFlags, &stream_, kNonBlockingStream);
  }
  HipQueue(const HipQueue&) = delete;
  HipQueue& operator=(const HipQueue&) = delete;
  ~HipQueue() override {
    card_.status_of(&Runtime::hipStreamSynchronize, stream_);
    card_.status_of(&Runtime::hipStreamDestroy, stream_);
  }

  void download(Address from, std::span<std::byte> to) override {
    transfer(pointer_at(from), to.data(), to.size());
  }
  void upload(std::span<const std::byte> from, Address to) override {
    transfer(from.data(), pointer_at(to), from.size());
  }
  void upload_rows(std::span<const std::byte> from, Address to, std::size_t row_bytes,
                   std::size_t pitch_bytes) override {
    card_.call(&Runtime::hipMemcpy2DAsync, pointer_at(to), pitch_bytes, from.data(), row_bytes, row_bytes,
               from.size() / row_bytes, CopyKind::FromPointers, stream_);
  }
  void copy(Address from, Address to, std::size_t size_bytes) override {
    transfer(pointer_at(from), pointer_at(to), size_bytes);
  }
  void clear(Address at, std::size_t size_bytes) override {
    card_.call(&Runtime::hipMemsetAsync, pointer_at(at), 0, size_bytes, stream_);
  }
  void launch(const std::string& kernel, unsigned /*blocks*/, const void* /*first*/, const void* /*second*/,
              const void* /*result*/, std::span<const std::byte> /*arguments*/) override {
    throw Error("Assay has no HIP kernel " + kernel);
  }
  void wait() override { card_.call(&Runtime::hipStreamSynchronize, stream_); }

 private:
  void transfer(const void* from, void* to, std::size_t size_bytes) {
    card_.call(&Runtime::hipMemcpyAsync, to, from, size_bytes, CopyKind::FromPointers, stream_);
  }

  Card card_;
  StreamHandle stream_ = nullptr;
};

class HipDevice : public Device {
 public:
  explicit HipDevice(const Card& card) : Device(describe(card)), card_(card) {}

  std::shared_ptr<const void> allocate(std::size_t size_bytes) override {
    void* memory = nullptr;
    card_.call(&Runtime::hipMalloc, &memory, size_bytes);
    return {memory, [card = card_](void* used) { card.status_of(&Runtime::hipFree, used); }};
  }

  std::shared_ptr<std::byte> allocate_pinned(std::size_t size_bytes) override {
    void* memory = nullptr;
    card_.call(&Runtime::hipHostMalloc, &memory, size_bytes, kPortablePinning);
    return {static_cast<std::byte*>(memory),
            [card = card_](void* used) { card.status_of(&Runtime::hipHostFree, used); }};
  }

  std::unique_ptr<Queue> open_queue() override { return std::make_unique<HipQueue>(card_); }
  bool has_kernels() override { return false; }

 private:
  static Description describe(const Card& card) {
    std::array<char, 256> name{};
    std::size_t memory_bytes = 0;
    card.call(&Runtime::hipDeviceGetName, name.data(), static_cast<int>(name.size() - 1), card.ordinal);
    card.call(&Runtime::hipDeviceTotalMem, &memory_bytes, card.ordinal);
    return {"HIP", name.data(), memory_bytes, memory_bytes};
  }

  Card card_;
};

/// Negative if the runtime does not know the pointer.
int card_of(const Runtime& runtime, const void* pointer) {
  int ordinal = -1;
  const Status status =
      runtime.hipPointerGetAttribute(&ordinal, PointerAttribute::DeviceOrdinal, const_cast<void*>(pointer));
  if (status == Status::Success) return ordinal;
  runtime.hipGetLastError();  // Or the program would take it for its own.
  if (!means_unknown_pointer(status)) check(runtime, "hipPointerGetAttribute", status);
  return -1;
}

/// The number that the runtime has given to an allocation, and gives to no other. Unset if it knows none
/// there.
std::optional<std::uint64_t> buffer_id_of(const Runtime& runtime, const void* pointer) {
  std::uint64_t id = 0;  // Some releases write only its lower half.
  if (runtime.hipPointerGetAttribute(&id, PointerAttribute::BufferId, const_cast<void*>(pointer)) ==
      Status::Success)
    return id;
  runtime.hipGetLastError();
  return std::nullopt;
}

/// A device is kept for its streams and pinned memory, since freeing those waits for the whole card.
/// hipDeviceReset destroys them unannounced. It frees all memory too, so a marker that has gone tells of it.
DevicePtr device_for(const Card& card) {
  struct Kept {
    DevicePtr device;
    std::shared_ptr<const void> marker;
    std::optional<std::uint64_t> marker_id;
  };
  // Never destroyed, not even after a reset: their handles may by then name something of the program's.
  static auto& by_card = *new std::map<int, std::list<Kept>>();
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  std::list<Kept>& kept = by_card[card.ordinal];
  if (!kept.empty() && !kept.back().marker_id) return std::make_shared<HipDevice>(card);
  if (kept.empty() || buffer_id_of(*card.runtime, kept.back().marker.get()) != kept.back().marker_id) {
    const auto device = std::make_shared<HipDevice>(card);
    const std::shared_ptr<const void> marker = device->allocate(1);
    kept.push_back({device, marker, buffer_id_of(*card.runtime, marker.get())});
  }
  return kept.back().device;
}

}  // namespace

std::vector<DevicePtr> find() {
  std::string cause;
  std::optional<Library> library = Library::in_use("libamdhip64");
  if (!library)
    library =
        Library::load({"libamdhip64.so", "libamdhip64.so.7", "libamdhip64.so.6", "libamdhip64.so.5"}, cause);
  if (!library) throw Error("ROCm's runtime is not installed (" + cause + ")");
  static const Runtime runtime{*library};
  int count = 0;
  check(runtime, "hipGetDeviceCount", runtime.hipGetDeviceCount(&count));
  std::vector<DevicePtr> devices(static_cast<std::size_t>(count));
  for (int i = 0; i < count; ++i)
    devices[static_cast<std::size_t>(i)] = std::make_shared<HipDevice>(Card{&runtime, i});
  return devices;
}

std::optional<Residence> locate_and_wait(const void* pointer, void* stream) {
  const std::optional<Library> library = Library::in_use("libamdhip64");
  if (!library) return std::nullopt;
  static const Runtime runtime{*library};
  // Any call may overwrite its thread's last error, which the program may not have looked at yet.
  const Status pending = runtime.hipPeekAtLastError();
  const auto ask = [&] { return card_of(runtime, pointer); };
  const Card card{&runtime, pending == Status::Success ? ask() : std::async(std::launch::async, ask).get()};
  if (card.ordinal < 0 && stream == nullptr) return std::nullopt;
  if (!is_harmless(pending))
    check(runtime, "call before the check, which hipGetLastError has not cleared,", pending);

  // The handles of the default streams mean those of the caller's card.
  if (stream != nullptr)
    check(runtime, "hipStreamSynchronize", runtime.hipStreamSynchronize(static_cast<StreamHandle>(stream)));
  if (card.ordinal < 0) return Residence{nullptr, {pointer}};
  if (stream == nullptr) {
    check(runtime, "hipDeviceSynchronize", runtime.hipDeviceSynchronize());
    card.call(&Runtime::hipDeviceSynchronize);
  }
  return Residence{device_for(card), {pointer}};
}

}  // namespace assay::device::hip
