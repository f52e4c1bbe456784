#pragma once

// The part of CUDA's driver API that Assay calls, declared here so that a build needs no CUDA toolkit.
// tests/device/cuda_api_check.cpp holds each type and number to cuda.h.

#include "core/shared_library.hpp"

namespace assay::device::cuda {

using DevicePointer = unsigned long long;
using ContextHandle = struct OpaqueContext*;
using StreamHandle = struct OpaqueStream*;
using ModuleHandle = struct OpaqueModule*;
using KernelHandle = struct OpaqueKernel*;

enum class Status : unsigned {
  Success = 0,
  InvalidValue = 1,
  NotInitialized = 3,
  Deinitialized = 4,
  StubLibrary = 34,
  NoDevice = 100,
  InvalidContext = 201,
};
enum class DeviceAttribute : unsigned { MultiprocessorCount = 16 };
enum class PointerAttribute : unsigned { Context = 1, MemoryType = 2, DeviceOrdinal = 9 };
enum class MemoryType : unsigned { Unknown = 0, Host = 1, Device = 2 };

inline constexpr unsigned kNonBlockingStream = 1;
inline constexpr unsigned kPortablePinning = 1;

/// CUDA_MEMCPY2D.
struct Copy2D {
  struct Side {
    std::size_t x_bytes = 0;
    std::size_t y = 0;
    MemoryType type = MemoryType::Unknown;
    const void* host = nullptr;
    DevicePointer device = 0;
    void* array = nullptr;
    std::size_t pitch_bytes = 0;
  };

  Side from;
  Side to;
  std::size_t row_bytes = 0;
  std::size_t rows = 0;
};

/// Applies a macro to the name and the parameter types of each function. All of them return a `Status`.
#define ASSAY_CUDA_FUNCTIONS(FUNCTION)                                                               \
  FUNCTION(cuCtxGetCurrent, ContextHandle*)                                                          \
  FUNCTION(cuCtxGetId, ContextHandle, unsigned long long*)                                           \
  FUNCTION(cuCtxPopCurrent_v2, ContextHandle*)                                                       \
  FUNCTION(cuCtxPushCurrent_v2, ContextHandle)                                                       \
  FUNCTION(cuCtxSynchronize, void)                                                                   \
  FUNCTION(cuDeviceGet, int*, int)                                                                   \
  FUNCTION(cuDeviceGetAttribute, int*, DeviceAttribute, int)                                         \
  FUNCTION(cuDeviceGetCount, int*)                                                                   \
  FUNCTION(cuDeviceGetName, char*, int, int)                                                         \
  FUNCTION(cuDevicePrimaryCtxRetain, ContextHandle*, int)                                            \
  FUNCTION(cuDeviceTotalMem_v2, std::size_t*, int)                                                   \
  FUNCTION(cuGetErrorString, Status, const char**)                                                   \
  FUNCTION(cuInit, unsigned)                                                                         \
  FUNCTION(cuLaunchKernel, KernelHandle, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, \
           unsigned, StreamHandle, void**, void**)                                                   \
  FUNCTION(cuMemAlloc_v2, DevicePointer*, std::size_t)                                               \
  FUNCTION(cuMemFree_v2, DevicePointer)                                                              \
  FUNCTION(cuMemFreeHost, void*)                                                                     \
  FUNCTION(cuMemHostAlloc, void**, std::size_t, unsigned)                                            \
  FUNCTION(cuMemcpy2DAsync_v2, const Copy2D*, StreamHandle)                                          \
  FUNCTION(cuMemcpyDtoDAsync_v2, DevicePointer, DevicePointer, std::size_t, StreamHandle)            \
  FUNCTION(cuMemcpyDtoHAsync_v2, void*, DevicePointer, std::size_t, StreamHandle)                    \
  FUNCTION(cuMemcpyHtoDAsync_v2, DevicePointer, const void*, std::size_t, StreamHandle)              \
  FUNCTION(cuMemsetD8Async, DevicePointer, unsigned char, std::size_t, StreamHandle)                 \
  FUNCTION(cuModuleGetFunction, KernelHandle*, ModuleHandle, const char*)                            \
  FUNCTION(cuModuleLoadData, ModuleHandle*, const void*)                                             \
  FUNCTION(cuPointerGetAttributes, unsigned, PointerAttribute*, void**, DevicePointer)               \
  FUNCTION(cuStreamCreate, StreamHandle*, unsigned)                                                  \
  FUNCTION(cuStreamDestroy_v2, StreamHandle)                                                         \
  FUNCTION(cuStreamSynchronize, StreamHandle)

/// The functions of one loaded driver.
struct Driver {
  Library library;
#define ASSAY_MEMBER(name, ...) Function<Status(__VA_ARGS__)> name{library, #name};
  ASSAY_CUDA_FUNCTIONS(ASSAY_MEMBER)  // NOLINT(modernize-redundant-void-arg)
#undef ASSAY_MEMBER
};

}  // namespace assay::device::cuda
