#pragma once

#include <initializer_list>
#include <optional>

#include "device/device.hpp"

// What the back ends have in common.
namespace assay::device {

/// A vendor's shared library. It stays loaded.
class Library {
 public:
  /// The first of these that loads. If none does, `cause` says why.
  [[nodiscard]] static std::optional<Library> load(std::initializer_list<const char*> names,
                                                   std::string& cause);
  /// One that the program has loaded by itself, by the start of its file's name. It is quick to ask again.
  [[nodiscard]] static std::optional<Library> in_use(const std::string& prefix);

  [[nodiscard]] bool has(const char* function) const;
  /// Throws if there is none.
  [[nodiscard]] void* symbol(const char* function) const;

  /// For a function that returns a status. The arguments must have exactly the types that it takes.
  template <class... Arguments>
  int status_of(const char* function, Arguments... arguments) const {
    return reinterpret_cast<int (*)(Arguments...)>(symbol(function))(arguments...);
  }

 private:
  explicit Library(void* handle) : handle_(handle) {}

  void* handle_;
};

[[nodiscard]] inline void* pointer_at(Address address) {
  return const_cast<std::byte*>(static_cast<const std::byte*>(address.handle)) + address.offset;
}

/// Where a caller's array is.
struct Residence {
  /// Null for memory that the host reads directly.
  DevicePtr device;
  Address address;
};

// Each `find` throws if its runtime cannot be started, and says how to get it.
// Each `reach` finishes the work that was queued on the stream, or with none on the pointer's device and the
// thread's own. It is unset for a pointer that its runtime does not know, unless it could wait for the
// stream. It starts no runtime that the program has not loaded.

namespace cuda {
[[nodiscard]] std::vector<DevicePtr> find();
[[nodiscard]] std::optional<Residence> reach(const void* pointer, std::size_t size_bytes, void* stream);
}  // namespace cuda

namespace hip {
[[nodiscard]] std::vector<DevicePtr> find();
[[nodiscard]] std::optional<Residence> reach(const void* pointer, void* stream);
}  // namespace hip

namespace opencl {
[[nodiscard]] std::vector<DevicePtr> find();
/// Throws unless the buffer has the bytes from `address` up to `end_exclusive`.
[[nodiscard]] Residence reach(Address address, std::int64_t end_exclusive, void* queue);
}  // namespace opencl

}  // namespace assay::device
