#include "formats/hdf5/library.hpp"

#include <pthread.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <ctime>
#include <map>
#include <mutex>

#include "core/mpi_conflict.hpp"
#include "formats/hdf5/hdf5.hpp"

namespace assay::hdf5 {
namespace {

std::recursive_mutex library_mutex;
int lock_depth = 0;
H5E_auto2_t host_printer = nullptr;
void* host_printer_data = nullptr;
bool printer_replaced = false;
bool library_claimed = false;
/// Thread-safe builds of libhdf5 keep the setting for each thread.
thread_local bool silenced_for_good = false;
std::atomic<const char*> current_path = nullptr;
/// These change only under the lock.
std::atomic<std::uint64_t> calls = 1;
std::atomic<int> long_works = 0;
std::atomic<clockid_t> holder_clock = 0;

std::atomic<std::uint64_t> generation = 0;
bool watching_for_close = false;
/// The error for each path.
std::map<std::string, std::string> harmful_files;

clockid_t this_threads_clock() {
  thread_local const clockid_t clock = [] {
    clockid_t id = 0;
    pthread_getcpuclockid(pthread_self(), &id);
    return id;
  }();
  return clock;
}

herr_t keep_innermost(unsigned /*depth*/, const H5E_error2_t* error, void* cause) {
  auto& text = *static_cast<std::string*>(cause);
  if (text.empty() && error->desc != nullptr) text = error->desc;
  return 0;
}

/// Empty if libhdf5 can be used. Assay's calls go to the program's libhdf5 if that was loaded first, and a
/// parallel libhdf5 calls the program's MPI.
std::string conflict_with_program() {
  unsigned major = 0;
  unsigned minor = 0;
  unsigned release = 0;
  // Even asking for libhdf5's version may start it, and so call MPI.
  if (const auto conflict = find_mpi_conflict(&lock_depth)) return conflict->message;
  H5get_libversion(&major, &minor, &release);
  if (major == H5_VERS_MAJOR && (minor == H5_VERS_MINOR || major > 1)) return "";
  return fmt::format(
      "the program uses HDF5 {}.{}.{}, and Assay was built with {}.{}.{}; build Assay with the program's "
      "HDF5, by "
      "setting HDF5_ROOT",
      major, minor, release, H5_VERS_MAJOR, H5_VERS_MINOR, H5_VERS_RELEASE);
}

std::string innermost_error() {
  std::string cause;
  H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, keep_innermost, &cause);
  return cause;
}

/// libhdf5 gives the system's error number only in its message.
enum class LockFailure : std::uint8_t { None, Held, Unsupported };

LockFailure lock_failure_in(const std::string& cause) {
  if (cause.find("unable to lock") == std::string::npos) return LockFailure::None;
  const bool is_held = cause.find(fmt::format("errno = {},", EWOULDBLOCK)) != std::string::npos;
  return is_held ? LockFailure::Held : LockFailure::Unsupported;
}

}  // namespace

Lock::Lock(const char* path) {
  static const std::string& conflict = *new std::string(conflict_with_program());
  if (!conflict.empty()) throw Error(conflict);
  library_mutex.lock();
  holder_clock.store(this_threads_clock(), std::memory_order_relaxed);
  note_progress();
  outer_path_ = current_path.load(std::memory_order_relaxed);
  if (path != nullptr) current_path.store(path, std::memory_order_relaxed);
  if (lock_depth++ > 0 || silenced_for_good) return;
  printer_replaced =
      H5Eget_auto2(H5E_DEFAULT, &host_printer, &host_printer_data) >= 0 && host_printer != nullptr;
  if (printer_replaced) H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
  silenced_for_good = library_claimed;
}

Lock::~Lock() {
  if (--lock_depth == 0 && printer_replaced && !library_claimed)
    H5Eset_auto2(H5E_DEFAULT, host_printer, host_printer_data);
  current_path.store(outer_path_, std::memory_order_relaxed);
  library_mutex.unlock();
}

LongWork::LongWork() { ++long_works; }

LongWork::~LongWork() {
  note_progress();
  --long_works;
}

void note_progress() { calls.store(calls.load(std::memory_order_relaxed) + 1, std::memory_order_relaxed); }

void fail_to(std::string_view action) {
  std::string cause = innermost_error();
  if (cause.find("version") != std::string::npos) {
    cause += fmt::format(" (damaged, or written in a newer format than HDF5 {}.{}.{} reads)", H5_VERS_MAJOR,
                         H5_VERS_MINOR, H5_VERS_RELEASE);
  }
  if (lock_failure_in(cause) == LockFailure::Held)
    cause = "another program has it open for writing, or for reading while this one would write";
  fail("cannot {}: {}", action, cause.empty() ? "libhdf5 gave no reason" : cause);
}

std::uint64_t library_generation() {
  if (watching_for_close || library_claimed) return generation;
  // libhdf5 closes every property list as it shuts down, and tells a property that asks.
  const auto on_close = [](const char* /*name*/, std::size_t /*size*/, void* /*value*/) -> herr_t {
    watching_for_close = false;
    ++generation;
    return 0;
  };
  char value = 0;
  check(H5Pinsert2(H5Pcreate(H5P_LINK_CREATE), "assay", 1, &value, nullptr, nullptr, nullptr, nullptr,
                   nullptr, on_close),
        kSetUp);
  watching_for_close = true;
  return generation;
}

// NOLINTNEXTLINE(bugprone-exception-escape): a lock throws always or never, and one was taken to open it.
Handle::~Handle() {
  if (id_ < 0 || is_stale()) return;
  const Lock lock;
  H5Idec_ref(id_);
}

bool Handle::is_stale() const { return generation_ != generation.load(std::memory_order_relaxed); }

Handle plain_access() {
  Handle access(H5Pcreate(H5P_FILE_ACCESS), kSetUp);
  check(H5Pset_fapl_sec2(access), kSetUp);
  check(H5Pset_file_locking(access, /*use_file_locking=*/true, /*ignore_when_disabled=*/true), kSetUp);
  return access;
}

Handle open_with_lock_if_any(hid_t access, const std::function<hid_t()>& open, std::string_view action) {
  hid_t file = open();
  if (file < 0 && lock_failure_in(innermost_error()) == LockFailure::Unsupported) {
    check(H5Pset_file_locking(access, /*use_file_locking=*/false, /*ignore_when_disabled=*/true), kSetUp);
    file = open();
  }
  return {file, action};
}

std::string adopt_text(char* text, std::string_view action) {
  if (text == nullptr) fail_to(action);
  std::string copy = text;
  H5free_memory(text);
  return copy;
}

Shape shape_of_space(hid_t space) {
  std::array<hsize_t, H5S_MAX_RANK> dims{};
  const int rank = check(H5Sget_simple_extent_dims(space, dims.data(), nullptr), "read a shape");
  return {dims.begin(), dims.begin() + rank};
}

Handle make_space(const Shape& shape) {
  return {H5Screate_simple(static_cast<int>(shape.size()), to_dims(shape).data(), nullptr),
          "make a dataspace"};
}

Handle make_space(const Shape& shape, const Box& box) {
  Handle space = make_space(shape);
  if (box.extent != shape) {
    check(H5Sselect_hyperslab(space, H5S_SELECT_SET, to_dims(box.start).data(), nullptr,
                              Dims(shape.size(), 1).data(), to_dims(box.extent).data()),
          "select a box");
  }
  return space;
}

std::uint64_t shutdowns() { return generation; }

bool is_parallel() {
#ifdef H5_HAVE_PARALLEL
  return true;
#else
  return false;
#endif
}

std::string library_description() {
  return fmt::format("{}.{}.{}, {}", H5_VERS_MAJOR, H5_VERS_MINOR, H5_VERS_RELEASE,
                     is_parallel() ? "parallel" : "serial");
}

const char* file_in_use() { return current_path.load(std::memory_order_relaxed); }

std::int64_t seconds_in_short_call() {
  static std::atomic<std::uint64_t> watched_call = 0;
  static std::atomic<std::int64_t> watched_since = 0;
  const std::uint64_t call = calls;
  timespec used{};
  if (file_in_use() == nullptr || long_works > 0 || clock_gettime(holder_clock, &used) != 0 || call != calls)
    return 0;
  if (watched_call.exchange(call) != call) watched_since = used.tv_sec;
  return used.tv_sec - watched_since;
}

void mark_as_harmful(const std::string& path, const std::string& cause) {
  const std::lock_guard lock(library_mutex);
  harmful_files[path] = cause;
}

void refuse_if_harmful(const std::string& path) {
  if (const auto found = harmful_files.find(path); found != harmful_files.end())
    throw FileError(path, found->second);
}

void claim_library() {
  H5dont_atexit();
  library_claimed = true;
}

}  // namespace assay::hdf5
