// CUDA through its driver, which every CUDA program loads, whichever runtime it was built with.

#include <array>
#include <assay/error.hpp>
#include <map>

#include "core/embed.hpp"
#include "device/cuda/api.hpp"
#include "device/kernels_on_host.hpp"
#include "device/runtime.hpp"

#ifdef ASSAY_CUDA_IMAGE
ASSAY_EMBED(assay_cuda_image, ASSAY_CUDA_IMAGE);  // NOLINT(modernize-avoid-c-arrays)
#else
static const char* const assay_cuda_image = nullptr;
#endif

namespace assay::device::cuda {
namespace {

/// It does not know the pointer, or is a stub, is not started, has shut down or has no device.
bool means_unknown_pointer(Status status) {
  return status == Status::InvalidValue || status == Status::NotInitialized ||
         status == Status::Deinitialized || status == Status::StubLibrary || status == Status::NoDevice ||
         status == Status::InvalidContext;
}

void check(const Driver& driver, const char* function, Status status) {
  if (status == Status::Success) return;
  const char* cause = nullptr;
  driver.cuGetErrorString(status, &cause);
  throw Error(std::string("CUDA's ") + function + " failed: " +
              (cause != nullptr ? cause : "error " + std::to_string(static_cast<unsigned>(status))));
}

/// Throws if it fails. `function` is a member such as `&Driver::cuInit`.
template <class Member, class... Arguments>
void call(const Driver& driver, Member function, Arguments... arguments) {
  check(driver, (driver.*function).name(), (driver.*function)(arguments...));
}

/// Makes its calls in one context, and leaves the thread's own as it was.
struct Context {
  template <class Member, class... Arguments>
  Status status_of(Member function, Arguments... arguments) const {
    const auto address = (driver->*function).address();
    if (const Status status = driver->cuCtxPushCurrent_v2(handle); status != Status::Success) return status;
    const Status status = address(arguments...);
    ContextHandle popped = nullptr;
    driver->cuCtxPopCurrent_v2(&popped);
    return status;
  }

  template <class Member, class... Arguments>
  void call(Member function, Arguments... arguments) const {
    check(*driver, (driver->*function).name(), status_of(function, arguments...));
  }

  const Driver* driver;
  ContextHandle handle;
};

DevicePointer number_of(const void* pointer) { return reinterpret_cast<std::uintptr_t>(pointer); }

class CudaQueue : public Queue {
 public:
  /// `module` is null until the device has loaded it.
  CudaQueue(const Context& context, const ModuleHandle& module) : context_(context), module_(module) {
    context_.call(&Driver::cuStreamCreate, &stream_, kNonBlockingStream);
  }
  CudaQueue(const CudaQueue&) = delete;
  CudaQueue& operator=(const CudaQueue&) = delete;
  ~CudaQueue() override {
    context_.status_of(&Driver::cuStreamSynchronize, stream_);
    context_.status_of(&Driver::cuStreamDestroy_v2, stream_);
  }

  void download(Address from, std::span<std::byte> to) override {
    context_.call(&Driver::cuMemcpyDtoHAsync_v2, to.data(), number_of(pointer_at(from)), to.size(), stream_);
  }
  void upload(std::span<const std::byte> from, Address to) override {
    context_.call(&Driver::cuMemcpyHtoDAsync_v2, number_of(pointer_at(to)), from.data(), from.size(),
                  stream_);
  }
  void upload_rows(std::span<const std::byte> from, Address to, std::size_t row_bytes,
                   std::size_t pitch_bytes) override {
    const Copy2D rows{
        {.type = MemoryType::Host, .host = from.data(), .pitch_bytes = row_bytes},
        {.type = MemoryType::Device, .device = number_of(pointer_at(to)), .pitch_bytes = pitch_bytes},
        row_bytes,
        from.size() / row_bytes};
    context_.call(&Driver::cuMemcpy2DAsync_v2, &rows, stream_);
  }
  void copy(Address from, Address to, std::size_t size_bytes) override {
    context_.call(&Driver::cuMemcpyDtoDAsync_v2, number_of(pointer_at(to)), number_of(pointer_at(from)),
                  size_bytes, stream_);
  }
  void clear(Address at, std::size_t size_bytes) override {
    context_.call(&Driver::cuMemsetD8Async, number_of(pointer_at(at)), std::uint8_t{0}, size_bytes, stream_);
  }
  void launch(const std::string& kernel, unsigned blocks, const void* first, const void* second,
              const void* result, std::span<const std::byte> arguments) override {
    KernelHandle function = nullptr;
    context_.call(&Driver::cuModuleGetFunction, &function, module_, kernel.c_str());
    std::array<void*, 4> parameters{&first, &second, &result, const_cast<std::byte*>(arguments.data())};
    context_.call(&Driver::cuLaunchKernel, function, blocks, 1U, 1U, unsigned{ASSAY_BLOCK_THREADS}, 1U, 1U,
                  0U, stream_, parameters.data(), nullptr);
  }
  void wait() override { context_.call(&Driver::cuStreamSynchronize, stream_); }

 private:
  Context context_;
  const ModuleHandle& module_;
  StreamHandle stream_ = nullptr;
};

class CudaDevice : public Device {
 public:
  /// With no context, it uses the card's primary one, from when that is first needed.
  CudaDevice(const Driver& driver, int card, ContextHandle context)
      : Device(describe(driver, card)), context_{&driver, context}, card_(card) {}
  CudaDevice(const CudaDevice&) = delete;
  CudaDevice& operator=(const CudaDevice&) = delete;
  ~CudaDevice() override { drop_channels(); }

  std::shared_ptr<const void> allocate(std::size_t size_bytes) override {
    DevicePointer number = 0;
    context().call(&Driver::cuMemAlloc_v2, &number, size_bytes);
    return {std::bit_cast<const void*>(number), [in = context(), number](const void* /*memory*/) {
              in.status_of(&Driver::cuMemFree_v2, number);
            }};
  }

  std::shared_ptr<std::byte> allocate_pinned(std::size_t size_bytes) override {
    void* memory = nullptr;
    context().call(&Driver::cuMemHostAlloc, &memory, size_bytes, kPortablePinning);
    return {static_cast<std::byte*>(memory),
            [in = context()](void* pinned) { in.status_of(&Driver::cuMemFreeHost, pinned); }};
  }

  std::unique_ptr<Queue> open_queue() override { return std::make_unique<CudaQueue>(context(), module_); }

  bool has_kernels() override {
    const void* image = assay_cuda_image;
    const Context in = context();
    const std::scoped_lock lock(mutex_);
    // Drivers refuse an image with many different statuses. If the context itself has failed, so will the
    // copies that take the kernels' place.
    if (!tried_module_ && image != nullptr &&
        in.status_of(&Driver::cuModuleLoadData, &module_, image) != Status::Success)
      module_ = nullptr;
    tried_module_ = true;
    return module_ != nullptr;
  }

  Context context() {
    const std::scoped_lock lock(mutex_);
    if (context_.handle == nullptr)
      call(*context_.driver, &Driver::cuDevicePrimaryCtxRetain, &context_.handle, card_);
    return context_;
  }

 private:
  static Description describe(const Driver& driver, int card) {
    std::array<char, 256> name{};
    std::size_t memory_bytes = 0;
    int units = 0;
    call(driver, &Driver::cuDeviceGetName, name.data(), static_cast<int>(name.size() - 1), card);
    call(driver, &Driver::cuDeviceTotalMem_v2, &memory_bytes, card);
    call(driver, &Driver::cuDeviceGetAttribute, &units, DeviceAttribute::MultiprocessorCount, card);
    return {"CUDA", name.data(), memory_bytes, memory_bytes, static_cast<unsigned>(units)};
  }

  std::mutex mutex_;
  Context context_;
  int card_;
  ModuleHandle module_ = nullptr;
  bool tried_module_ = false;
};

struct Memory {
  ContextHandle context = nullptr;
  MemoryType type = MemoryType::Unknown;
  int ordinal = 0;
};

Memory memory_at(const Driver& driver, DevicePointer pointer) {
  Memory memory;
  std::array attributes{PointerAttribute::Context, PointerAttribute::MemoryType,
                        PointerAttribute::DeviceOrdinal};
  std::array<void*, 3> values{&memory.context, &memory.type, &memory.ordinal};
  const Status status = driver.cuPointerGetAttributes(static_cast<unsigned>(attributes.size()),
                                                      attributes.data(), values.data(), pointer);
  if (means_unknown_pointer(status)) return {};
  check(driver, "cuPointerGetAttributes", status);
  return memory;
}

int card_at(const Driver& driver, int ordinal) {
  int card = 0;
  call(driver, &Driver::cuDeviceGet, &card, ordinal);
  return card;
}

/// Devices are kept for their pinned memory and kernels, and never destroyed: their context may be gone by
/// then. A context that was reset has its old address and a new id, which drivers before CUDA 12 do not tell.
DevicePtr device_for(const Context& context, int card) {
  unsigned long long id = 0;
  if (!context.driver->cuCtxGetId.exists())
    return std::make_shared<CudaDevice>(*context.driver, card, context.handle);
  call(*context.driver, &Driver::cuCtxGetId, context.handle, &id);
  static auto& known = *new std::map<unsigned long long, DevicePtr>();
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  DevicePtr& device = known[id];
  if (!device) device = std::make_shared<CudaDevice>(*context.driver, card, context.handle);
  return device;
}

}  // namespace

std::vector<DevicePtr> find() {
  std::string cause;
  const std::optional<Library> library = Library::load({"libcuda.so.1"}, cause);
  if (!library) throw Error("NVIDIA's driver is not installed (" + cause + ")");
  static const Driver driver{*library};
  call(driver, &Driver::cuInit, 0U);
  int count = 0;
  call(driver, &Driver::cuDeviceGetCount, &count);
  std::vector<DevicePtr> devices(static_cast<std::size_t>(count));
  for (int i = 0; i < count; ++i)
    devices[static_cast<std::size_t>(i)] = std::make_shared<CudaDevice>(driver, card_at(driver, i), nullptr);
  return devices;
}

std::optional<Residence> locate_and_wait(const void* pointer, std::size_t size_bytes, void* stream) {
  const std::optional<Library> library = Library::in_use("libcuda.so");
  if (!library) return std::nullopt;
  static const Driver driver{*library};
  const Memory memory = memory_at(driver, number_of(pointer));
  Context callers{&driver, nullptr};
  if (driver.cuCtxGetCurrent(&callers.handle) != Status::Success) callers.handle = nullptr;
  if (memory.type == MemoryType::Unknown) {
    // On some machines, kernels write ordinary host memory.
    if (stream == nullptr || callers.handle == nullptr) return std::nullopt;
    callers.call(&Driver::cuStreamSynchronize, static_cast<StreamHandle>(stream));
    return Residence{nullptr, {pointer}};
  }
  // A kernel that faulted would ruin the program's context.
  if (memory.type != MemoryType::Host &&
      memory_at(driver, number_of(pointer) + size_bytes - 1).type == MemoryType::Unknown)
    throw Error("it starts in CUDA memory, and ends outside it");

  const int card = card_at(driver, std::max(memory.ordinal, 0));
  Context owners{&driver, memory.context};
  // Memory from a pool belongs to no context.
  if (owners.handle == nullptr) call(driver, &Driver::cuDevicePrimaryCtxRetain, &owners.handle, card);
  if (callers.handle == nullptr) callers = owners;
  // The handles of the default streams mean those of the caller's context.
  if (stream != nullptr) callers.call(&Driver::cuStreamSynchronize, static_cast<StreamHandle>(stream));
  if (stream == nullptr) callers.call(&Driver::cuCtxSynchronize);
  if (stream == nullptr && owners.handle != callers.handle) owners.call(&Driver::cuCtxSynchronize);
  return Residence{memory.type == MemoryType::Host ? nullptr : device_for(owners, card), {pointer}};
}

}  // namespace assay::device::cuda
