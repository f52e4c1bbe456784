// Compiles only if Assay's declarations of HIP's runtime API agree with HIP's header.

// Without the header's templates, no function is overloaded.
#define __HIP_DISABLE_CPP_FUNCTIONS__  // NOLINT(bugprone-reserved-identifier)
#define __HIP_PLATFORM_AMD__           // NOLINT(bugprone-reserved-identifier)
#include <hip/hip_runtime_api.h>

#include "api_check.hpp"
#include "device/hip/api.hpp"

using namespace assay::device::hip;

template <>
struct Ours<hipError_t> : SameSize<hipError_t, Status> {};
template <>
struct Ours<hipMemcpyKind> : SameSize<hipMemcpyKind, CopyKind> {};
template <>
struct Ours<hipPointer_attribute> : SameSize<hipPointer_attribute, PointerAttribute> {};
template <>
struct Ours<hipStream_t> : SameSize<hipStream_t, StreamHandle> {};

#define CHECK_TYPE(name, ...) static_assert(has_type<decltype(Runtime::name)::Pointer>(name), #name);
ASSAY_HIP_FUNCTIONS(CHECK_TYPE)
CHECK_TYPE(hipGetErrorString, Status)

static_assert(same_number(Status::Success, hipSuccess));
static_assert(same_number(Status::InvalidValue, hipErrorInvalidValue));
static_assert(same_number(Status::NotInitialized, hipErrorNotInitialized));
static_assert(same_number(Status::Deinitialized, hipErrorDeinitialized));
static_assert(same_number(Status::InsufficientDriver, hipErrorInsufficientDriver));
static_assert(same_number(Status::NoDevice, hipErrorNoDevice));
static_assert(same_number(Status::InvalidDevice, hipErrorInvalidDevice));
static_assert(same_number(Status::NotReady, hipErrorNotReady));
static_assert(same_number(Status::PeerAccessAlreadyEnabled, hipErrorPeerAccessAlreadyEnabled));
static_assert(same_number(PointerAttribute::BufferId, HIP_POINTER_ATTRIBUTE_BUFFER_ID));
static_assert(same_number(CopyKind::FromPointers, hipMemcpyDefault));
static_assert(same_number(PointerAttribute::DeviceOrdinal, HIP_POINTER_ATTRIBUTE_DEVICE_ORDINAL));
static_assert(same_number(kNonBlockingStream, hipStreamNonBlocking));
static_assert(same_number(kPortablePinning, hipHostMallocPortable));
