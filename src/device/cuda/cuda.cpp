// CUDA through its driver, which every CUDA program loads, whichever runtime it was built with.

#include <array>
#include <assay/error.hpp>
#include <map>

#include "core/embed.hpp"
#include "device/kernels_on_host.hpp"
#include "device/runtime.hpp"

#ifdef ASSAY_CUDA_IMAGE
ASSAY_EMBED(assay_cuda_image, ASSAY_CUDA_IMAGE);  // NOLINT(modernize-avoid-c-arrays)
#else
static const char* const assay_cuda_image = nullptr;
#endif

namespace assay::device::cuda {
namespace {

// The driver's own numbers.
constexpr unsigned kNonBlockingStream = 1;
constexpr unsigned kPortablePinning = 1;
constexpr int kMultiprocessorCount = 16;
constexpr int kPointerContext = 1;
constexpr int kPointerMemoryType = 2;
constexpr int kPointerDevice = 9;
constexpr unsigned kHostMemory = 1;

/// It does not know the pointer, or is a stub, is not started, has shut down or has no device.
bool means_unknown_pointer(int status) {
  return status == 1 || status == 3 || status == 4 || status == 34 || status == 100 || status == 201;
}

/// The image has nothing for this card, or is newer than the driver.
bool means_unusable_image(int status) {
  return status == 200 || status == 209 || status == 218 || (status >= 221 && status <= 223);
}

void check(const Library& driver, const char* function, int status) {
  if (status == 0) return;
  const char* cause = nullptr;
  driver.status_of("cuGetErrorString", status, &cause);
  throw Error(std::string("CUDA's ") + function +
              " failed: " + (cause != nullptr ? cause : "error " + std::to_string(status)));
}

template <class... Arguments>
void call(const Library& driver, const char* function, Arguments... arguments) {
  check(driver, function, driver.status_of(function, arguments...));
}

/// Makes its calls in one context, and leaves the thread's own as it was.
struct Context {
  template <class... Arguments>
  int status_of(const char* function, Arguments... arguments) const {
    if (const int status = driver.status_of("cuCtxPushCurrent_v2", handle); status != 0) return status;
    const int status = driver.status_of(function, arguments...);
    void* popped = nullptr;
    driver.status_of("cuCtxPopCurrent_v2", &popped);
    return status;
  }

  template <class... Arguments>
  void call(const char* function, Arguments... arguments) const {
    check(driver, function, status_of(function, arguments...));
  }

  Library driver;
  void* handle;
};

std::uint64_t number_of(const void* pointer) { return reinterpret_cast<std::uintptr_t>(pointer); }

class CudaQueue : public Queue {
 public:
  /// `module` is null until the device has loaded it.
  CudaQueue(const Context& context, void* const& module) : context_(context), module_(module) {
    context_.call("cuStreamCreate", &stream_, kNonBlockingStream);
  }
  CudaQueue(const CudaQueue&) = delete;
  CudaQueue& operator=(const CudaQueue&) = delete;
  ~CudaQueue() override {
    context_.status_of("cuStreamSynchronize", stream_);
    context_.status_of("cuStreamDestroy_v2", stream_);
  }

  void download(Address from, std::span<std::byte> to) override {
    context_.call("cuMemcpyDtoHAsync_v2", static_cast<void*>(to.data()), number_of(pointer_at(from)),
                  to.size(), stream_);
  }
  void upload(std::span<const std::byte> from, Address to) override {
    context_.call("cuMemcpyHtoDAsync_v2", number_of(pointer_at(to)), static_cast<const void*>(from.data()),
                  from.size(), stream_);
  }
  void copy(Address from, Address to, std::size_t size_bytes) override {
    context_.call("cuMemcpyDtoDAsync_v2", number_of(pointer_at(to)), number_of(pointer_at(from)), size_bytes,
                  stream_);
  }
  void clear(Address at, std::size_t size_bytes) override {
    context_.call("cuMemsetD8Async", number_of(pointer_at(at)), std::uint8_t{0}, size_bytes, stream_);
  }
  void launch(const std::string& kernel, unsigned blocks, const void* first, const void* second,
              const void* result, std::span<const std::byte> arguments) override {
    void* function = nullptr;
    context_.call("cuModuleGetFunction", &function, module_, kernel.c_str());
    std::array<void*, 4> parameters{&first, &second, &result, const_cast<std::byte*>(arguments.data())};
    context_.call("cuLaunchKernel", function, blocks, 1U, 1U, unsigned{ASSAY_BLOCK_THREADS}, 1U, 1U, 0U,
                  stream_, parameters.data(), static_cast<void**>(nullptr));
  }
  void wait() override { context_.call("cuStreamSynchronize", stream_); }

 private:
  Context context_;
  void* const& module_;
  void* stream_ = nullptr;
};

class CudaDevice : public Device {
 public:
  /// With no context, it uses the card's primary one, from when that is first needed.
  CudaDevice(const Library& driver, int card, void* context)
      : Device(describe(driver, card)), context_{driver, context}, card_(card) {}
  CudaDevice(const CudaDevice&) = delete;
  CudaDevice& operator=(const CudaDevice&) = delete;
  ~CudaDevice() override { drop_channels(); }

  std::shared_ptr<const void> allocate(std::size_t size_bytes) override {
    std::uint64_t number = 0;
    context().call("cuMemAlloc_v2", &number, size_bytes);
    return {std::bit_cast<const void*>(number),
            [in = context(), number](const void* /*memory*/) { in.status_of("cuMemFree_v2", number); }};
  }

  std::shared_ptr<std::byte> allocate_pinned(std::size_t size_bytes) override {
    void* memory = nullptr;
    context().call("cuMemHostAlloc", &memory, size_bytes, kPortablePinning);
    return {static_cast<std::byte*>(memory),
            [in = context()](void* pinned) { in.status_of("cuMemFreeHost", pinned); }};
  }

  std::unique_ptr<Queue> open_queue() override { return std::make_unique<CudaQueue>(context(), module_); }

  bool has_kernels() override {
    const void* image = assay_cuda_image;
    const Context in = context();
    const std::scoped_lock lock(mutex_);
    if (!tried_module_ && image != nullptr) {
      const int status = in.status_of("cuModuleLoadData", &module_, image);
      if (means_unusable_image(status))
        module_ = nullptr;
      else
        check(in.driver, "cuModuleLoadData", status);
    }
    tried_module_ = true;
    return module_ != nullptr;
  }

  Context context() {
    const std::scoped_lock lock(mutex_);
    if (context_.handle == nullptr)
      call(context_.driver, "cuDevicePrimaryCtxRetain", &context_.handle, card_);
    return context_;
  }

 private:
  static Description describe(const Library& driver, int card) {
    std::array<char, 256> name{};
    std::size_t memory_bytes = 0;
    int units = 0;
    call(driver, "cuDeviceGetName", name.data(), static_cast<int>(name.size() - 1), card);
    call(driver, "cuDeviceTotalMem_v2", &memory_bytes, card);
    call(driver, "cuDeviceGetAttribute", &units, kMultiprocessorCount, card);
    return {"CUDA", name.data(), memory_bytes, memory_bytes, static_cast<unsigned>(units)};
  }

  std::mutex mutex_;
  Context context_;
  int card_;
  void* module_ = nullptr;
  bool tried_module_ = false;
};

struct Memory {
  void* context = nullptr;
  /// 0 if the driver does not know it.
  unsigned type = 0;
  int ordinal = 0;
};

Memory memory_at(const Library& driver, std::uint64_t pointer) {
  Memory memory;
  std::array attributes{kPointerContext, kPointerMemoryType, kPointerDevice};
  std::array<void*, 3> values{&memory.context, &memory.type, &memory.ordinal};
  const int status = driver.status_of("cuPointerGetAttributes", static_cast<unsigned>(attributes.size()),
                                      attributes.data(), values.data(), pointer);
  if (means_unknown_pointer(status)) return {};
  check(driver, "cuPointerGetAttributes", status);
  return memory;
}

int card_at(const Library& driver, int ordinal) {
  int card = 0;
  call(driver, "cuDeviceGet", &card, ordinal);
  return card;
}

/// Devices are kept for their pinned memory and kernels, and never destroyed: their context may be gone by
/// then. A context that was reset has its old address and a new id, which drivers before CUDA 12 do not tell.
DevicePtr device_for(const Context& context, int card) {
  unsigned long long id = 0;
  if (!context.driver.has("cuCtxGetId"))
    return std::make_shared<CudaDevice>(context.driver, card, context.handle);
  call(context.driver, "cuCtxGetId", context.handle, &id);
  static auto& known = *new std::map<unsigned long long, DevicePtr>();
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  DevicePtr& device = known[id];
  if (!device) device = std::make_shared<CudaDevice>(context.driver, card, context.handle);
  return device;
}

}  // namespace

std::vector<DevicePtr> find() {
  std::string cause;
  const std::optional<Library> driver = Library::load({"libcuda.so.1"}, cause);
  if (!driver) throw Error("NVIDIA's driver is not installed (" + cause + ")");
  call(*driver, "cuInit", 0U);
  int count = 0;
  call(*driver, "cuDeviceGetCount", &count);
  std::vector<DevicePtr> devices(static_cast<std::size_t>(count));
  for (int i = 0; i < count; ++i)
    devices[static_cast<std::size_t>(i)] =
        std::make_shared<CudaDevice>(*driver, card_at(*driver, i), nullptr);
  return devices;
}

std::optional<Residence> reach(const void* pointer, std::size_t size_bytes, void* stream) {
  const std::optional<Library> driver = Library::in_use("libcuda.so");
  if (!driver) return std::nullopt;
  const Memory memory = memory_at(*driver, number_of(pointer));
  Context callers{*driver, nullptr};
  if (driver->status_of("cuCtxGetCurrent", &callers.handle) != 0) callers.handle = nullptr;
  if (memory.type == 0) {
    // On some machines, kernels write ordinary host memory.
    if (stream == nullptr || callers.handle == nullptr) return std::nullopt;
    callers.call("cuStreamSynchronize", stream);
    return Residence{nullptr, {pointer}};
  }
  // A kernel that faulted would ruin the program's context.
  if (memory.type != kHostMemory && memory_at(*driver, number_of(pointer) + size_bytes - 1).type == 0)
    throw Error("it starts in CUDA memory, and ends outside it");

  const int card = card_at(*driver, std::max(memory.ordinal, 0));
  Context owners{*driver, memory.context};
  // Memory from a pool belongs to no context.
  if (owners.handle == nullptr) call(*driver, "cuDevicePrimaryCtxRetain", &owners.handle, card);
  if (callers.handle == nullptr) callers = owners;
  // The handles of the default streams mean those of the caller's context.
  if (stream != nullptr) callers.call("cuStreamSynchronize", stream);
  if (stream == nullptr) callers.call("cuCtxSynchronize");
  if (stream == nullptr && owners.handle != callers.handle) owners.call("cuCtxSynchronize");
  return Residence{memory.type == kHostMemory ? nullptr : device_for(owners, card), {pointer}};
}

}  // namespace assay::device::cuda
