#pragma once

// Calls OpenCL's functions, with the types of its own header, in a library that is loaded at run time.

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include "core/shared_library.hpp"
#include "device/runtime.hpp"

namespace assay::device::opencl {

/// The program's own OpenCL, or else the system's. Throws if there is none.
[[nodiscard]] const Library& library();

void check(const char* function, cl_int status);

/// One of OpenCL's functions.
#define ASSAY_CL(function) \
  assay::Function<decltype(function)>(assay::device::opencl::library(), #function).address()
/// Calls one that returns a status.
#define ASSAY_CL_CALL(function, ...) assay::device::opencl::check(#function, ASSAY_CL(function)(__VA_ARGS__))

/// Owns what `create(arguments..., &status)` returns.
template <class Object, class Create, class... Arguments>
std::shared_ptr<Object> created(const char* function, Create create, cl_int (*release)(Object*),
                                Arguments... arguments) {
  cl_int status = CL_SUCCESS;
  Object* object = create(arguments..., &status);
  check(function, status);
  return {object, release};
}
#define ASSAY_CL_CREATE(function, release, ...) \
  assay::device::opencl::created(#function, ASSAY_CL(function), ASSAY_CL(release), __VA_ARGS__)

template <class Value, class Get, class Object>
Value info_of(Get get, Object object, cl_uint what) {
  Value value{};
  check("query", get(object, what, sizeof value, &value, nullptr));  // NOLINT(bugprone-sizeof-expression)
  return value;
}

/// A device in a context. With none, it makes its own when that is first needed.
[[nodiscard]] DevicePtr make_device(cl_device_id id, std::shared_ptr<_cl_context> context);

}  // namespace assay::device::opencl
