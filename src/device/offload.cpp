#include "device/offload.hpp"

#include <assay/error.hpp>
#include <map>
#include <utility>

#include "core/shared_library.hpp"

namespace assay::device::offload {
namespace {

/// The runtimes tell of single addresses only. A part that lies between two of these is not noticed.
constexpr std::size_t kProbedGaps = 8;

struct OpenMp {
  Library library;
  Function<int()> device_count{library, "omp_get_num_devices"};
  Function<int()> default_device{library, "omp_get_default_device"};
  Function<int()> host_device{library, "omp_get_initial_device"};
  Function<int(const void*, int)> is_present{library, "omp_target_is_present"};
  Function<void*(const void*, int)> mapped_pointer{library, "omp_get_mapped_ptr"};
  Function<int(void*, const void*, std::size_t, std::size_t, std::size_t, int, int)> copy{
      library, "omp_target_memcpy"};
};

/// Each runtime numbers its device types in its own way, so they are only passed on.
struct OpenAcc {
  Library library;
  Function<void*(const void*)> mapped_pointer{library, "acc_deviceptr"};
  Function<int()> device_type{library, "acc_get_device_type"};
  Function<int(int)> device_number{library, "acc_get_device_num"};
  Function<void(int, int)> choose_device{library, "acc_set_device_num"};
  Function<void()> wait_for_all{library, "acc_wait_all"};
  Function<void(void*, const void*, std::size_t)> download{library, "acc_memcpy_from_device"};
  Function<void(void*, const void*, std::size_t)> upload{library, "acc_memcpy_to_device"};
};

enum class Direction : std::uint8_t { ToHost, ToDevice };
/// Any thread may call it. It returns when the bytes have arrived.
using Copy = std::function<void(void* to, const void* from, std::size_t size_bytes, Direction)>;

class CopyingQueue : public Queue {
 public:
  explicit CopyingQueue(const Copy& copy) : copy_(copy) {}

  void download(Address from, std::span<std::byte> to) override {
    copy_(to.data(), pointer_at(from), to.size(), Direction::ToHost);
  }
  void upload(std::span<const std::byte> from, Address to) override {
    copy_(pointer_at(to), from.data(), from.size(), Direction::ToDevice);
  }
  void upload_rows(std::span<const std::byte> from, Address to, std::size_t row_bytes,
                   std::size_t pitch_bytes) override {
    for (; !from.empty(); from = from.subspan(row_bytes), to = to + static_cast<std::int64_t>(pitch_bytes))
      upload(from.first(row_bytes), to);
  }
  void copy(Address /*from*/, Address /*to*/, std::size_t /*size_bytes*/) override { refuse(); }
  void clear(Address /*at*/, std::size_t /*size_bytes*/) override { refuse(); }
  void launch(const std::string& /*kernel*/, unsigned /*blocks*/, const void* /*first*/,
              const void* /*second*/, const void* /*result*/,
              std::span<const std::byte> /*arguments*/) override {
    refuse();
  }
  void wait() override {}

  [[noreturn]] static void refuse() {
    throw Error("Assay only reads and writes the arrays of OpenMP and OpenACC");
  }

 private:
  const Copy& copy_;
};

class CopyingDevice : public Device {
 public:
  CopyingDevice(std::string runtime, Copy copy) : Device({std::move(runtime)}), copy_(std::move(copy)) {}

  std::shared_ptr<const void> allocate(std::size_t /*size_bytes*/) override { CopyingQueue::refuse(); }
  std::shared_ptr<std::byte> allocate_pinned(std::size_t size_bytes) override {
    const auto bytes = std::make_shared<std::vector<std::byte>>(size_bytes);
    return {bytes, bytes->data()};
  }
  std::unique_ptr<Queue> open_queue() override { return std::make_unique<CopyingQueue>(copy_); }
  bool has_kernels() override { return false; }

 private:
  Copy copy_;
};

/// Devices are kept for their buffers, and never destroyed, since a check may come from a destructor at exit.
DevicePtr kept_device(const std::string& runtime, int type, int number, Copy copy) {
  static auto& known = *new std::map<std::tuple<std::string, int, int>, DevicePtr>();
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  DevicePtr& device = known[{runtime, type, number}];
  if (!device) device = std::make_shared<CopyingDevice>(runtime, std::move(copy));
  return device;
}

/// GCC's one runtime serves both models. Asking it through either starts the device for that model, after
/// which starting it for OpenACC is fatal. So it is asked only through the model whose directives the program
/// has.
template <class Signature>
bool may_ask(const Function<Signature>& function, std::string_view prefix_of_gccs_calls) {
  if (!function.exists()) return false;
  const std::string path = path_of_library_holding(reinterpret_cast<const void*>(function.address()));
  return path.find("libgomp") == std::string::npos || is_called_from_outside(prefix_of_gccs_calls, path);
}

struct Runtimes {
  std::optional<OpenMp> openmp;
  std::optional<OpenAcc> openacc;
};

/// They are looked for again only once the program has loaded another library.
Runtimes runtimes_in_use() {
  static Runtimes found;
  static unsigned long long when = 0;
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  if (const auto now = libraries_ever_loaded(); std::exchange(when, now) == now) return found;
  // A plug-in's libraries are not among the program's own.
  std::vector<Library> libraries = Library::all_in_use();
  libraries.insert(libraries.begin(), Library::program());
  for (const Library& library : libraries) {
    if (const OpenMp openmp{library}; !found.openmp && may_ask(openmp.is_present, "GOMP_target"))
      found.openmp = openmp;
    if (const OpenAcc openacc{library}; !found.openacc && may_ask(openacc.mapped_pointer, "GOACC_"))
      found.openacc = openacc;
  }
  return found;
}

/// `translate` gives the device's address for one of the host's, or null. The result has no device yet.
template <class Translate>
std::optional<DeviceCopy> locate(const void* lowest, std::size_t size_bytes, Translate translate) {
  const void* first = translate(lowest);
  bool is_any_mapped = first != nullptr;
  bool is_whole = first != nullptr;
  for (std::size_t gap = 1; gap <= kProbedGaps; ++gap) {
    const auto offset = static_cast<std::int64_t>((size_bytes - 1) * gap / kProbedGaps);
    const void* probed = translate(pointer_at({lowest, offset}));
    is_any_mapped = is_any_mapped || probed != nullptr;
    is_whole = is_whole && probed == pointer_at({first, offset});
  }
  // A device that shares the host's memory has the same addresses.
  if (!is_any_mapped || (is_whole && first == lowest)) return std::nullopt;
  return DeviceCopy{{nullptr, {first}},
                    is_whole ? "" : "only a part of it is mapped, or it is mapped in pieces"};
}

std::optional<DeviceCopy> find_with(const OpenMp& openmp, const void* lowest, std::size_t size_bytes) {
  const int count = openmp.device_count();
  for (int i = 0; i < count; ++i) {
    const int number = (std::max(openmp.default_device(), 0) + i) % count;
    if (!openmp.mapped_pointer.exists()) {
      if (openmp.is_present(lowest, number) == 0) continue;
      return DeviceCopy{{},
                        "this OpenMP runtime has no omp_get_mapped_ptr, so give Assay the device's address"};
    }
    std::optional<DeviceCopy> copy =
        locate(lowest, size_bytes, [&](const void* host) { return openmp.mapped_pointer(host, number); });
    if (!copy) continue;
    const auto copy_bytes = [=](void* to, const void* from, std::size_t size, Direction direction) {
      const int host = openmp.host_device();
      const bool to_host = direction == Direction::ToHost;
      if (openmp.copy(to, from, size, 0, 0, to_host ? host : number, to_host ? number : host) != 0)
        throw Error("OpenMP's omp_target_memcpy failed");
    };
    copy->residence.device = kept_device("OpenMP", 0, number, copy_bytes);
    return copy;
  }
  return std::nullopt;
}

std::optional<DeviceCopy> find_with(const OpenAcc& openacc, const void* lowest, std::size_t size_bytes) {
  std::optional<DeviceCopy> copy = locate(lowest, size_bytes, openacc.mapped_pointer);
  if (!copy) return std::nullopt;
  openacc.wait_for_all();
  const int type = openacc.device_type();
  const int number = openacc.device_number(type);
  const auto copy_bytes = [=](void* to, const void* from, std::size_t size, Direction direction) {
    // Each thread has its own current device, and Assay's threads have not chosen one.
    if (openacc.device_type() != type || openacc.device_number(type) != number)
      openacc.choose_device(number, type);
    (direction == Direction::ToHost ? openacc.download : openacc.upload)(to, from, size);
  };
  copy->residence.device = kept_device("OpenACC", type, number, copy_bytes);
  return copy;
}

}  // namespace

std::optional<DeviceCopy> find_copy(const void* lowest, std::size_t size_bytes) {
  const auto [openmp, openacc] = runtimes_in_use();
  std::optional<DeviceCopy> copy = openacc ? find_with(*openacc, lowest, size_bytes) : std::nullopt;
  return !copy && openmp ? find_with(*openmp, lowest, size_bytes) : copy;
}

}  // namespace assay::device::offload
