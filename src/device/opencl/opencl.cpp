#include <algorithm>
#include <assay/error.hpp>
#include <deque>
#include <map>

#include "device/opencl/api.hpp"

namespace assay::device::opencl {
namespace {

/// A device is kept for its pinned memory and kernels. It keeps its context alive, so only the latest few
/// are.
DevicePtr device_for(cl_context context, cl_device_id id) {
  constexpr std::size_t kKept = 8;
  static auto& known = *new std::deque<std::pair<std::pair<cl_context, cl_device_id>, DevicePtr>>();
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  for (const auto& [key, device] : known) {
    if (key == std::pair(context, id)) return device;
  }
  if (known.size() == kKept) known.pop_front();
  ASSAY_CL_CALL(clRetainContext, context);
  return known.emplace_back(std::pair(context, id), make_device(id, {context, ASSAY_CL(clReleaseContext)}))
      .second;
}

/// For calls that count when given no list: `get(size, list, &count)`.
template <class Item, class Get>
std::vector<Item> list_of(Get get) {
  cl_uint count = 0;
  if (get(0, nullptr, &count) != CL_SUCCESS) return {};
  std::vector<Item> items(count);
  if (count > 0) check("list", get(count, items.data(), nullptr));
  return items;
}

}  // namespace

const Library& library() {
  static const Library loaded = [] {
    std::string cause;
    std::optional<Library> found = Library::in_use("libOpenCL");
    if (!found) found = Library::load({"libOpenCL.so.1"}, cause);
    if (!found) throw Error("OpenCL is not installed (" + cause + ")");
    return *found;
  }();
  return loaded;
}

void check(const char* function, cl_int status) {
  if (status == CL_SUCCESS) return;
#define ASSAY_NAMED(code) \
  { code, #code }
  const std::map<cl_int, std::string> names{ASSAY_NAMED(CL_MEM_OBJECT_ALLOCATION_FAILURE),
                                            ASSAY_NAMED(CL_OUT_OF_RESOURCES),
                                            ASSAY_NAMED(CL_OUT_OF_HOST_MEMORY),
                                            ASSAY_NAMED(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST),
                                            ASSAY_NAMED(CL_INVALID_VALUE),
                                            ASSAY_NAMED(CL_INVALID_COMMAND_QUEUE),
                                            ASSAY_NAMED(CL_INVALID_MEM_OBJECT),
                                            ASSAY_NAMED(CL_INVALID_OPERATION),
                                            ASSAY_NAMED(CL_INVALID_BUFFER_SIZE)};
#undef ASSAY_NAMED
  throw Error(std::string("OpenCL's ") + function +
              " failed: " + (names.contains(status) ? names.at(status) : "error " + std::to_string(status)));
}

std::vector<DevicePtr> find() {
  std::vector<DevicePtr> devices;
  for (cl_platform_id platform : list_of<cl_platform_id>(ASSAY_CL(clGetPlatformIDs))) {
    const auto get = [=](cl_uint size, cl_device_id* ids, cl_uint* count) {
      return ASSAY_CL(clGetDeviceIDs)(platform, CL_DEVICE_TYPE_ALL, size, ids, count);
    };
    for (cl_device_id id : list_of<cl_device_id>(get)) devices.push_back(make_device(id, nullptr));
  }
  return devices;
}

Residence locate_and_wait(Address address, std::int64_t end_exclusive, void* queue) {
  auto* const buffer = static_cast<cl_mem>(const_cast<void*>(address.handle));
  auto* const commands = static_cast<cl_command_queue>(queue);
  auto* const context = info_of<cl_context>(ASSAY_CL(clGetMemObjectInfo), buffer, CL_MEM_CONTEXT);
  if (info_of<cl_context>(ASSAY_CL(clGetCommandQueueInfo), commands, CL_QUEUE_CONTEXT) != context)
    throw Error("its OpenCL buffer and queue belong to different contexts");
  const auto size_bytes = info_of<std::size_t>(ASSAY_CL(clGetMemObjectInfo), buffer, CL_MEM_SIZE);
  if (address.offset < 0 || static_cast<std::size_t>(end_exclusive) > size_bytes) {
    throw Error("it reaches from byte " + std::to_string(address.offset) + " to " +
                std::to_string(end_exclusive) + ", and its OpenCL buffer has " + std::to_string(size_bytes));
  }
  ASSAY_CL_CALL(clFinish, commands);
  return {
      device_for(context, info_of<cl_device_id>(ASSAY_CL(clGetCommandQueueInfo), commands, CL_QUEUE_DEVICE)),
      address};
}

}  // namespace assay::device::opencl
