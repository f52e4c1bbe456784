#pragma once

#include <hdf5.h>

#include <functional>
#include <string>
#include <string_view>
#include <utility>

#include "core/fail.hpp"
#include "core/shape.hpp"

// The plumbing for every call into libhdf5: one lock, errors as exceptions, and handles that close
// themselves.

namespace assay::hdf5 {

/// Held for every libhdf5 call, since many builds are not thread-safe. It nests. While it is held the
/// library prints no error stacks; the host program's setting comes back afterwards.
class Lock {
 public:
  /// `path` is the file being worked on, if any, and must outlive the lock. Throws if the program has
  /// brought a libhdf5 or an MPI that Assay cannot use.
  explicit Lock(const char* path = nullptr);
  Lock(const Lock&) = delete;
  Lock& operator=(const Lock&) = delete;
  ~Lock();

 private:
  const char* outer_path_;
};

/// Marks work under the lock that may rightly take long, so that it is not taken for an endless loop.
class LongWork {
 public:
  LongWork();
  LongWork(const LongWork&) = delete;
  LongWork& operator=(const LongWork&) = delete;
  ~LongWork();
};

/// Notes that a call has returned.
void note_progress();

/// Runs `work` under the lock. Its errors name `path`.
template <class Work>
decltype(auto) locked(const std::string& path, Work&& work) {
  const Lock lock(path.c_str());
  return with_file_in_errors(path, work);
}

/// Throws "cannot ACTION: the innermost cause on libhdf5's error stack".
[[noreturn]] void fail_to(std::string_view action);

/// Throws if `mark_as_harmful` was given this path.
void refuse_if_harmful(const std::string& path);

constexpr std::string_view kSignature = "\x89HDF\r\n\x1a\n";
constexpr std::string_view kSetUp = "set up libhdf5";

/// Passes on the result of a libhdf5 call, unless it is negative.
template <class Result>
Result check(Result result, std::string_view action) {
  if (static_cast<std::int64_t>(result) < 0) fail_to(action);
  note_progress();
  return result;
}

/// Counts the times that the program has shut libhdf5 down with H5close. Call under the lock.
[[nodiscard]] std::uint64_t library_generation();

/// Owns an identifier of any kind. It takes the lock to close it. After H5close, the number may name an
/// object of the program's, so a handle from before then is invalid.
class Handle {
 public:
  Handle() = default;
  /// Checks the result of the call that made `id`.
  Handle(hid_t id, std::string_view action) : id_(check(id, action)), generation_(library_generation()) {}
  Handle(Handle&& other) noexcept : id_(other.release()), generation_(other.generation_) {}
  Handle& operator=(Handle&& other) noexcept {
    std::swap(id_, other.id_);
    std::swap(generation_, other.generation_);
    return *this;
  }
  ~Handle();

  operator hid_t() const { return is_stale() ? H5I_INVALID_HID : id_; }
  [[nodiscard]] bool is_stale() const;
  /// For a caller that must know whether closing it worked.
  [[nodiscard]] hid_t release() { return std::exchange(id_, H5I_INVALID_HID); }

 private:
  hid_t id_ = H5I_INVALID_HID;
  std::uint64_t generation_ = 0;
};

/// Properties for opening a file from one process.
[[nodiscard]] Handle plain_access();

/// `open` opens or creates a file with `access`. Where the file system has no locks, it is tried again
/// without one: libhdf5 excuses only one of the errors that such systems give.
[[nodiscard]] Handle open_with_lock_if_any(hid_t access, const std::function<hid_t()>& open,
                                           std::string_view action);

/// Takes over a string that libhdf5 allocated.
[[nodiscard]] std::string adopt_text(char* text, std::string_view action);

/// For calls that return a string's length when given no buffer: `get(buffer, size)`.
template <class Get>
std::string fetch_text(Get get, std::string_view action) {
  std::string text(static_cast<std::size_t>(check(get(nullptr, 0), action)), '\0');
  check(get(text.data(), text.size() + 1), action);
  return text;
}

/// libhdf5's own type for lengths is not `std::uint64_t` in every version.
using Dims = std::vector<hsize_t>;

[[nodiscard]] inline Dims to_dims(const Shape& shape) { return {shape.begin(), shape.end()}; }
[[nodiscard]] Shape shape_of_space(hid_t space);
/// With everything selected.
[[nodiscard]] Handle make_space(const Shape& shape);
/// With only `box` selected.
[[nodiscard]] Handle make_space(const Shape& shape, const Box& box);

}  // namespace assay::hdf5
