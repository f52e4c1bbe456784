#pragma once

// The part of HIP's runtime API that Assay calls, declared here so that a build needs no ROCm.
// tests/device/hip_api_check.cpp holds each type and number to HIP's header.

#include "core/shared_library.hpp"

namespace assay::device::hip {

using StreamHandle = struct OpaqueStream*;

enum class Status : unsigned {
  Success = 0,
  InvalidValue = 1,
  NotInitialized = 3,
  Deinitialized = 4,
  InsufficientDriver = 35,
  NoDevice = 100,
  InvalidDevice = 101,
  NotReady = 600,
  PeerAccessAlreadyEnabled = 704,
};
enum class CopyKind : unsigned { FromPointers = 4 };
enum class PointerAttribute : unsigned { BufferId = 7, DeviceOrdinal = 9 };

inline constexpr unsigned kNonBlockingStream = 1;
inline constexpr unsigned kPortablePinning = 1;

/// Applies a macro to the name and the parameter types of each function that returns a `Status`.
#define ASSAY_HIP_FUNCTIONS(FUNCTION)                                                                \
  FUNCTION(hipDeviceGetName, char*, int, int)                                                        \
  FUNCTION(hipDeviceSynchronize, void)                                                               \
  FUNCTION(hipDeviceTotalMem, std::size_t*, int)                                                     \
  FUNCTION(hipFree, void*)                                                                           \
  FUNCTION(hipGetDevice, int*)                                                                       \
  FUNCTION(hipGetDeviceCount, int*)                                                                  \
  FUNCTION(hipGetLastError, void)                                                                    \
  FUNCTION(hipHostFree, void*)                                                                       \
  FUNCTION(hipHostMalloc, void**, std::size_t, unsigned)                                             \
  FUNCTION(hipMalloc, void**, std::size_t)                                                           \
  FUNCTION(hipMemcpy2DAsync, void*, std::size_t, const void*, std::size_t, std::size_t, std::size_t, \
           CopyKind, StreamHandle)                                                                   \
  FUNCTION(hipMemcpyAsync, void*, const void*, std::size_t, CopyKind, StreamHandle)                  \
  FUNCTION(hipMemsetAsync, void*, int, std::size_t, StreamHandle)                                    \
  FUNCTION(hipPeekAtLastError, void)                                                                 \
  FUNCTION(hipPointerGetAttribute, void*, PointerAttribute, void*)                                   \
  FUNCTION(hipSetDevice, int)                                                                        \
  FUNCTION(hipStreamCreateWithFlags, StreamHandle*, unsigned)                                        \
  FUNCTION(hipStreamDestroy, StreamHandle)                                                           \
  FUNCTION(hipStreamSynchronize, StreamHandle)

/// The functions of one loaded runtime.
struct Runtime {
  Library library;
  Function<const char*(Status)> hipGetErrorString{library, "hipGetErrorString"};
#define ASSAY_MEMBER(name, ...) Function<Status(__VA_ARGS__)> name{library, #name};
  ASSAY_HIP_FUNCTIONS(ASSAY_MEMBER)  // NOLINT(modernize-redundant-void-arg)
#undef ASSAY_MEMBER
};

}  // namespace assay::device::hip
