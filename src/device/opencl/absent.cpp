#include <assay/error.hpp>

#include "device/runtime.hpp"

namespace assay::device::opencl {

std::vector<DevicePtr> find() {
  throw Error(
      "this build of Assay has no OpenCL; install its headers, as opencl-c-headers for one, and configure "
      "with -DASSAY_OPENCL=ON");
}

Residence locate_and_wait(Address address, std::int64_t /*end_exclusive*/, void* /*queue*/) {
  return {find().at(0), address};
}

}  // namespace assay::device::opencl
