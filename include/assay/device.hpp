#pragma once

#include <cstddef>
#include <cstdint>

// Arrays on devices. CUDA and HIP pointers are recognised by themselves, and need nothing from here.
namespace assay {

/// Which copy is meant of an array that OpenMP or OpenACC has mapped to a device.
enum class Mapped : std::uint8_t {
  /// The one that `--mapped` names. Without that flag it is the host's.
  Default,
  Host,
  Device,
};

/// A cudaStream_t or hipStream_t. Only its work is finished before an array is read; with none, or the null
/// stream, all work on the array's device is. A `Mapped` can take its place, or come with it.
class Stream {
 public:
  constexpr Stream() = default;
  constexpr Stream(void* handle, Mapped mapped = Mapped::Default) : handle_(handle), mapped_(mapped) {}
  constexpr Stream(Mapped mapped) : mapped_(mapped) {}

  [[nodiscard]] constexpr void* handle() const { return handle_; }
  [[nodiscard]] constexpr Mapped mapped() const { return mapped_; }

 private:
  void* handle_ = nullptr;
  Mapped mapped_ = Mapped::Default;
};

/// What it takes to read an array, beside its pointer.
struct DeviceAccess {
  void* stream = nullptr;
  /// If set, the pointer is a cl_mem, whose elements start so many bytes into it.
  void* opencl_queue = nullptr;
  std::size_t opencl_offset_bytes = 0;
  Mapped mapped = Mapped::Default;

  [[nodiscard]] constexpr DeviceAccess on(Stream other) const {
    return {other.handle() != nullptr ? other.handle() : stream, opencl_queue, opencl_offset_bytes,
            other.mapped() != Mapped::Default ? other.mapped() : mapped};
  }
};

/// Elements of type T in an OpenCL buffer. It goes wherever a pointer does.
template <class T>
class ClBuffer {
 public:
  using value_type = T;

  /// Takes a cl_mem and a cl_command_queue, whose work is finished before the buffer is read. With a null
  /// queue it is a null pointer.
  constexpr ClBuffer(const void* buffer, void* queue, std::size_t first_element = 0)
      : buffer_(queue != nullptr ? buffer : nullptr),
        access_{nullptr, queue, first_element < SIZE_MAX / sizeof(T) ? first_element * sizeof(T) : SIZE_MAX} {
  }

  /// The cl_mem. It points to no elements.
  [[nodiscard]] constexpr const T* handle() const { return static_cast<const T*>(buffer_); }
  [[nodiscard]] constexpr const DeviceAccess& access() const { return access_; }

 private:
  const void* buffer_;
  DeviceAccess access_;
};

}  // namespace assay
