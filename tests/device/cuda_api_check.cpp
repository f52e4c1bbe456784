// Compiles only if Assay's declarations of CUDA's driver API agree with cuda.h.

#include <cuda.h>

#include "api_check.hpp"
#include "device/cuda/api.hpp"

using namespace assay::device::cuda;

template <>
struct Ours<CUresult> : SameSize<CUresult, Status> {};
template <>
struct Ours<CUdevice_attribute> : SameSize<CUdevice_attribute, DeviceAttribute> {};
template <>
struct Ours<CUpointer_attribute> : SameSize<CUpointer_attribute, PointerAttribute> {};
template <>
struct Ours<CUcontext> : SameSize<CUcontext, ContextHandle> {};
template <>
struct Ours<CUstream> : SameSize<CUstream, StreamHandle> {};
template <>
struct Ours<CUmodule> : SameSize<CUmodule, ModuleHandle> {};
template <>
struct Ours<CUfunction> : SameSize<CUfunction, KernelHandle> {};
template <>
struct Ours<CUDA_MEMCPY2D> : SameSize<CUDA_MEMCPY2D, Copy2D> {};

#if CUDA_VERSION < 12000
CUresult cuCtxGetId(CUcontext context, unsigned long long* id);
#endif

#define CHECK_TYPE(name, ...) static_assert(has_type<decltype(Driver::name)::Pointer>(name), #name);
ASSAY_CUDA_FUNCTIONS(CHECK_TYPE)

static_assert(same_number(Status::Success, CUDA_SUCCESS));
static_assert(same_number(Status::InvalidValue, CUDA_ERROR_INVALID_VALUE));
static_assert(same_number(Status::NotInitialized, CUDA_ERROR_NOT_INITIALIZED));
static_assert(same_number(Status::Deinitialized, CUDA_ERROR_DEINITIALIZED));
static_assert(same_number(Status::StubLibrary, CUDA_ERROR_STUB_LIBRARY));
static_assert(same_number(Status::NoDevice, CUDA_ERROR_NO_DEVICE));
static_assert(same_number(Status::InvalidContext, CUDA_ERROR_INVALID_CONTEXT));
static_assert(same_number(DeviceAttribute::MultiprocessorCount, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT));
static_assert(same_number(PointerAttribute::Context, CU_POINTER_ATTRIBUTE_CONTEXT));
static_assert(same_number(PointerAttribute::MemoryType, CU_POINTER_ATTRIBUTE_MEMORY_TYPE));
static_assert(same_number(PointerAttribute::DeviceOrdinal, CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL));
static_assert(same_number(MemoryType::Host, CU_MEMORYTYPE_HOST));
static_assert(same_number(MemoryType::Device, CU_MEMORYTYPE_DEVICE));
static_assert(same_number(kNonBlockingStream, CU_STREAM_NON_BLOCKING));
static_assert(same_number(kPortablePinning, CU_MEMHOSTALLOC_PORTABLE));

#define CHECK_PLACE(own, theirs)                                            \
  static_assert(offsetof(Copy2D, own) == offsetof(CUDA_MEMCPY2D, theirs) && \
                sizeof(Copy2D().own) == sizeof(CUDA_MEMCPY2D().theirs))
CHECK_PLACE(from.type, srcMemoryType);
CHECK_PLACE(from.host, srcHost);
CHECK_PLACE(from.pitch_bytes, srcPitch);
CHECK_PLACE(to.type, dstMemoryType);
CHECK_PLACE(to.device, dstDevice);
CHECK_PLACE(to.pitch_bytes, dstPitch);
CHECK_PLACE(row_bytes, WidthInBytes);
CHECK_PLACE(rows, Height);
