#include "stand_in.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <cstdio>
#include <cstring>
#include <functional>
#include <list>
#include <map>
#include <mutex>
#include <string>
#include <utility>
#include <vector>

#include "device/cuda/api.hpp"
#include "device/kernels_on_host.hpp"

namespace {

namespace kernels = assay::device::kernels;
using Pointer = std::uint64_t;
using Stream = std::vector<std::function<bool()>>;

constexpr int kInvalid = 1;
constexpr int kOutOfMemory = 2;
constexpr int kNoContext = 201;
constexpr int kFailed = 719;
constexpr std::size_t kCardBytes = 1 << 30;

struct Allocation {
  std::vector<kernels::u8> content;
  std::size_t size;
  bool pinned;
  std::size_t id;
};

struct State {
  std::recursive_mutex mutex;
  std::map<Pointer, Allocation> allocations;
  std::list<Stream> streams{1};
  std::list<std::string> functions;
  long calls_left = -1;
  std::size_t downloaded = 0;
  std::size_t overlapped = 0;
  std::size_t allocated = 0;
  std::size_t created = 0;
  int image_status = 0;
};

State& state() {
  static auto& only = *new State();
  return only;
}

#ifdef STAND_IN_FOR_HIP
constexpr int kContextsAtFirst = 1;
#else
constexpr int kContextsAtFirst = 0;
#endif
thread_local int contexts = kContextsAtFirst;

template <class Work>
int call(Work work, bool needs_context = true) {
  const std::scoped_lock lock(state().mutex);
  if (needs_context && contexts == 0) return kNoContext;
  if (state().calls_left >= 0 && state().calls_left-- == 0) return kFailed;
  return work();
}

Allocation* allocation_at(Pointer pointer, std::size_t size, std::size_t& offset) {
  auto found = state().allocations.upper_bound(pointer);
  if (found == state().allocations.begin()) return nullptr;
  offset = pointer - (--found)->first;
  return offset + size <= found->second.size ? &found->second : nullptr;
}

/// Null unless all of it lies in one allocation.
kernels::u8* content_at(Pointer pointer, std::size_t size) {
  std::size_t offset = 0;
  Allocation* allocation = allocation_at(pointer, size, offset);
  if (allocation == nullptr) return nullptr;
  return allocation->pinned ? std::bit_cast<kernels::u8*>(pointer) : allocation->content.data() + offset;
}

int allocate(void* result, std::size_t size, bool pinned) {
  if (size == 0) return kInvalid;
  if (!pinned && state().allocated + size > kCardBytes) return kOutOfMemory;
  void* memory =
      mmap(nullptr, size, pinned ? PROT_READ | PROT_WRITE : PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  state().allocations[std::bit_cast<Pointer>(memory)] = {std::vector<kernels::u8>(pinned ? 0 : size, 0xa5),
                                                         size, pinned, ++state().created};
  state().allocated += pinned ? 0 : size;
  std::memcpy(result, &memory, sizeof memory);
  return 0;
}

int release(Pointer pointer) {
  const std::scoped_lock lock(state().mutex);
  const auto node = state().allocations.extract(pointer);
  if (!node) return kInvalid;
  state().allocated -= node.mapped().content.size();
  return munmap(std::bit_cast<void*>(pointer), node.mapped().size);
}

int enqueue(void* stream, std::function<bool()> work) {
  (stream != nullptr ? *static_cast<Stream*>(stream) : state().streams.front()).push_back(std::move(work));
  return 0;
}

int drain(Stream& stream) {
  const Stream work = std::exchange(stream, {});
  return std::all_of(work.begin(), work.end(), [](const auto& step) { return step(); }) ? 0 : kFailed;
}

/// A failed wait has dropped the work, as a failed stream does.
int wait_for(void* stream) {
  const std::scoped_lock lock(state().mutex);
  Stream work = std::exchange(*static_cast<Stream*>(stream), {});
  return call([&] { return drain(work); });
}

int wait_for_all() {
  return call([] {
    int status = 0;
    for (Stream& stream : state().streams) status = std::max(status, drain(stream));
    return status;
  });
}

/// Each end is device memory if it must be, or if it starts in an allocation.
int copy(Pointer to, Pointer from, std::size_t size, void* stream, bool to_device, bool from_device) {
  return call([=] {
    const auto end = [=](Pointer pointer, bool on_device) {
      return on_device || content_at(pointer, 1) != nullptr ? content_at(pointer, size)
                                                            : std::bit_cast<kernels::u8*>(pointer);
    };
    kernels::u8* target = end(to, to_device);
    const kernels::u8* source = end(from, from_device);
    if (target == nullptr || source == nullptr) return kInvalid;
    if (std::bit_cast<Pointer>(target) == to) {
      state().downloaded += size;
      const auto is_busy = [=](const Stream& other) { return &other != stream && !other.empty(); };
      state().overlapped += std::any_of(state().streams.begin(), state().streams.end(), is_busy) ? 1U : 0U;
    }
    return enqueue(stream, [=] { return std::memcpy(target, source, size) == target; });
  });
}

int upload_rows(Pointer to, std::size_t to_pitch, const void* from, std::size_t from_pitch,
                std::size_t row_bytes, std::size_t rows, void* stream) {
  return call([=] {
    kernels::u8* target = content_at(to, (rows - 1) * to_pitch + row_bytes);
    if (target == nullptr || std::min(to_pitch, from_pitch) < row_bytes) return kInvalid;
    return enqueue(stream, [=] {
      for (std::size_t row = 0; row < rows; ++row)
        std::memcpy(target + row * to_pitch, static_cast<const char*>(from) + row * from_pitch, row_bytes);
      return true;
    });
  });
}

int fill(Pointer at, int value, std::size_t size, void* stream) {
  return call([=] {
    kernels::u8* target = content_at(at, size);
    return target == nullptr ? kInvalid
                             : enqueue(stream, [=] { return std::memset(target, value, size) == target; });
  });
}

int new_stream(void** stream) {
  const std::scoped_lock lock(state().mutex);
  ++state().created;
  return call([=] { return (*stream = &state().streams.emplace_back()) == nullptr ? kFailed : 0; });
}

int destroy_stream(void* stream) {
  const std::scoped_lock lock(state().mutex);
  return state().streams.remove_if([=](const Stream& other) { return &other == stream; }) == 1 ? 0 : kInvalid;
}

template <class T>
int answer(T* place, T value) {
  return call([=] { return (*place = value) == value ? 0 : kFailed; }, /*needs_context=*/false);
}

int name_of(char* name, int size, int card) {
  return std::snprintf(name, static_cast<std::size_t>(size), "Stand-in %d", card) > 0 ? 0 : kFailed;
}

void* put(const void* bytes, std::size_t size, void* stream, bool pinned) {
  const std::scoped_lock lock(state().mutex);
  Pointer memory = 0;
  allocate(&memory, size, pinned);
  enqueue(stream,
          [target = content_at(memory, size), kept = std::string(static_cast<const char*>(bytes), size)] {
            return std::copy(kept.begin(), kept.end(), target) == target + kept.size();
          });
  return std::bit_cast<void*>(memory);
}

}  // namespace

#pragma GCC visibility push(default)
extern "C" {

void* stand_in_put(const void* bytes, std::size_t size, void* stream) {
  return put(bytes, size, stream, false);
}
void* stand_in_put_pinned(const void* bytes, std::size_t size) { return put(bytes, size, nullptr, true); }
void* stand_in_new_stream() { return &state().streams.emplace_back(); }
long stand_in_fail_after(long calls) { return std::exchange(state().calls_left, calls); }
std::size_t stand_in_downloaded_bytes() { return state().downloaded; }
std::size_t stand_in_overlapped_downloads() { return state().overlapped; }
std::size_t stand_in_allocated_bytes() { return state().allocated; }
std::size_t stand_in_created_objects() { return state().created; }
void stand_in_refuse_images(int status) { state().image_status = status; }

#ifdef STAND_IN_FOR_HIP

static thread_local int current_card = 0;
static thread_local int last_error = 0;

const char* hipGetErrorString(int status) {
  return status == kOutOfMemory ? "out of memory" : "the stand-in failed";
}
void stand_in_leave_error(int status) { last_error = status; }
int hipPeekAtLastError() { return last_error; }
int hipGetLastError() { return std::exchange(last_error, 0); }
int hipGetDeviceCount(int* count) { return answer(count, 2); }
int hipGetDevice(int* card) { return answer(card, current_card); }
int hipSetDevice(int card) { return (current_card = card) < 2 ? 0 : kInvalid; }
int hipDeviceGetName(char* name, int size, int card) { return name_of(name, size, card); }
int hipDeviceTotalMem(std::size_t* size, int /*card*/) { return answer(size, kCardBytes); }
int hipDeviceSynchronize() { return wait_for_all(); }
int hipMalloc(void** memory, std::size_t size) {
  return call([=] { return allocate(memory, size, false); });
}
int hipHostMalloc(void** memory, std::size_t size, unsigned /*flags*/) {
  return call([=] { return allocate(memory, size, true); });
}
int hipFree(Pointer memory) { return release(memory); }
int hipHostFree(Pointer memory) { return release(memory); }
int hipStreamCreateWithFlags(void** stream, unsigned /*flags*/) { return new_stream(stream); }
int hipStreamDestroy(void* stream) { return destroy_stream(stream); }
int hipStreamSynchronize(void* stream) { return wait_for(stream); }
int hipMemsetAsync(Pointer at, int value, std::size_t size, void* stream) {
  return fill(at, value, size, stream);
}
int hipMemcpyAsync(Pointer to, Pointer from, std::size_t size, int kind, void* stream) {
  return kind != 4 ? kInvalid : copy(to, from, size, stream, false, false);
}
int hipMemcpy2DAsync(Pointer to, std::size_t to_pitch, const void* from, std::size_t from_pitch,
                     std::size_t row_bytes, std::size_t rows, int kind, void* stream) {
  return kind != 4 ? kInvalid : upload_rows(to, to_pitch, from, from_pitch, row_bytes, rows, stream);
}
int hipPointerGetAttribute(int* value, int attribute, Pointer pointer) {
  return call([=] {
    std::size_t offset = 0;
    const Allocation* allocation = allocation_at(pointer, 1, offset);
    if ((attribute != 7 && attribute != 9) || allocation == nullptr) return last_error = kInvalid;
    *value = attribute == 7 ? static_cast<int>(allocation->id) : 1;
    return 0;
  });
}
int hipDeviceReset() {
  const std::scoped_lock lock(state().mutex);
  while (!state().allocations.empty()) release(state().allocations.begin()->first);
  return 0;
}

#else

int cuGetErrorString(int status, const char** text) {
  *text = status == kOutOfMemory ? "out of memory" : "the stand-in failed";
  return 0;
}
int cuInit(unsigned flags) { return flags == 0 ? 0 : kInvalid; }
int cuDeviceGetCount(int* count) { return answer(count, 2); }
int cuDeviceGet(int* card, int ordinal) { return answer(card, ordinal); }
int cuDeviceGetName(char* name, int size, int card) { return name_of(name, size, card); }
int cuDeviceTotalMem_v2(std::size_t* size, int /*card*/) { return answer(size, kCardBytes); }
int cuDeviceGetAttribute(int* value, int attribute, int /*card*/) {
  return attribute == 16 ? answer(value, 2) : kInvalid;
}
int cuDevicePrimaryCtxRetain(Pointer* context, int card) {
  return answer(context, static_cast<Pointer>(card) + 1);
}
int cuCtxGetId(Pointer context, Pointer* id) { return answer(id, context); }
int cuCtxPushCurrent_v2(Pointer context) { return context != 0 && ++contexts > 0 ? 0 : kNoContext; }
int cuCtxPopCurrent_v2(void** /*context*/) { return contexts-- > 0 ? 0 : kNoContext; }
int cuCtxGetCurrent(Pointer* context) {
  *context = 1;  // The program's own, which Assay must still push on its other threads.
  return 0;
}
int cuCtxSynchronize() { return wait_for_all(); }
int cuMemAlloc_v2(Pointer* memory, std::size_t size) {
  return call([=] { return allocate(memory, size, false); });
}
int cuMemHostAlloc(void** memory, std::size_t size, unsigned /*flags*/) {
  return call([=] { return allocate(memory, size, true); });
}
int cuMemFree_v2(Pointer memory) { return release(memory); }
int cuMemFreeHost(Pointer memory) { return release(memory); }
int cuStreamCreate(void** stream, unsigned /*flags*/) { return new_stream(stream); }
int cuStreamDestroy_v2(void* stream) { return destroy_stream(stream); }
int cuStreamSynchronize(void* stream) { return wait_for(stream); }
int cuMemsetD8Async(Pointer at, unsigned char value, std::size_t size, void* stream) {
  return fill(at, value, size, stream);
}
int cuMemcpyDtoHAsync_v2(Pointer to, Pointer from, std::size_t size, void* stream) {
  return copy(to, from, size, stream, false, true);
}
int cuMemcpyHtoDAsync_v2(Pointer to, Pointer from, std::size_t size, void* stream) {
  return copy(to, from, size, stream, true, false);
}
int cuMemcpy2DAsync_v2(const assay::device::cuda::Copy2D* rows, void* stream) {
  using assay::device::cuda::MemoryType;
  if (rows->from.type != MemoryType::Host || rows->to.type != MemoryType::Device) return kInvalid;
  return upload_rows(rows->to.device, rows->to.pitch_bytes, rows->from.host, rows->from.pitch_bytes,
                     rows->row_bytes, rows->rows, stream);
}
int cuMemcpyDtoDAsync_v2(Pointer to, Pointer from, std::size_t size, void* stream) {
  return copy(to, from, size, stream, true, true);
}

/// Its device memory is as from a pool, with no context.
int cuPointerGetAttributes(unsigned count, const int* attributes, void** values, Pointer pointer) {
  return call(
      [=] {
        std::size_t offset = 0;
        const Allocation* allocation = allocation_at(pointer, 1, offset);
        for (unsigned i = 0; i < count; ++i) {
          if (attributes[i] == 1)
            *static_cast<Pointer*>(values[i]) = allocation != nullptr && allocation->pinned ? 1 : 0;
          if (attributes[i] == 2)
            *static_cast<unsigned*>(values[i]) = allocation == nullptr ? 0 : allocation->pinned ? 1 : 2;
          if (attributes[i] == 9) *static_cast<int*>(values[i]) = allocation == nullptr ? -2 : 1;
        }
        return 0;
      },
      /*needs_context=*/false);
}

/// The module is the image, which must be a fat binary and name each kernel that is asked for.
int cuModuleLoadData(const char** module, const char* image) {
  if (state().image_status != 0) return state().image_status;
  return std::memcmp(image, "\x50\xed\x55\xba", 4) == 0 ? answer(module, image) : kInvalid;
}

int cuModuleGetFunction(const std::string** function, const char* module, const char* name) {
  return call([=] {
    std::uint64_t size = 0;
    std::memcpy(&size, module + 8, sizeof size);
    *function = &state().functions.emplace_back(name);
    return std::string_view(module, size).find(name) != std::string_view::npos ? 0 : kInvalid;
  });
}

int cuLaunchKernel(const std::string* function, unsigned blocks, unsigned rows, unsigned layers,
                   unsigned threads, unsigned thread_rows, unsigned thread_layers, unsigned shared_bytes,
                   void* stream, void** parameters, void** extra) {
  return call([=] {
    const auto buffer = [=](int i) { return content_at(*static_cast<Pointer*>(parameters[i]), 1); };
    kernels::u8* first = buffer(0);
    kernels::u8* second = buffer(1);
    kernels::u8* result = buffer(2);
    if (blocks == 0 || threads != ASSAY_BLOCK_THREADS || rows * layers * thread_rows * thread_layers != 1 ||
        shared_bytes != 0 || extra != nullptr || first == nullptr || second == nullptr || result == nullptr)
      return kInvalid;
    if (*function == "search") {
      return enqueue(stream, [=, task = *static_cast<kernels::SearchTask*>(parameters[3])] {
        kernels::search_share(first, result, &task, 0, 1);
        return true;
      });
    }
    if (*function == "take_fingerprint") {
      return enqueue(stream, [=, task = *static_cast<kernels::FingerprintTask*>(parameters[3])] {
        for (unsigned thread = 0; thread < blocks * threads; ++thread) {
          const auto share = kernels::fingerprint_share(first, &task, thread, blocks * threads);
          std::memcpy(result + thread * sizeof share, &share, sizeof share);
        }
        return true;
      });
    }
    if (*function == "fold_fingerprint") {
      return enqueue(stream, [=, task = *static_cast<kernels::FingerprintTask*>(parameters[3])] {
        for (unsigned thread = 0; thread < blocks * threads; ++thread)
          kernels::fold_shares(reinterpret_cast<kernels::FingerprintShare*>(result), task.shares, thread,
                               std::uint64_t{blocks} * threads);
        return true;
      });
    }
    if (function->starts_with("screen_")) {
      return enqueue(stream, [=, is_rough = function->starts_with("screen_rough"),
                              task = *static_cast<kernels::ScreenTask*>(parameters[3])] {
        for (unsigned block = 0; block < blocks; ++block) {
          const kernels::Partial part =
              kernels::screen_share(first, second, &task, task.pairs.codes[0], is_rough, block, blocks);
          std::memcpy(result + block * sizeof part, &part, sizeof part);
        }
        return true;
      });
    }
    return enqueue(stream, [=, task = *static_cast<kernels::SummaryTask*>(parameters[3])] {
      for (unsigned block = 0; block < blocks; ++block) {
        const kernels::Partial part =
            kernels::summarize_share(first, second, &task, task.codes[0], task.codes[1], block, blocks);
        std::memcpy(result + block * sizeof part, &part, sizeof part);
      }
      return true;
    });
  });
}

#endif
}
#pragma GCC visibility pop
