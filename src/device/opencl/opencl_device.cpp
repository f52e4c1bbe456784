#include <array>
#include <assay/error.hpp>
#include <map>
#include <utility>

#include "core/embed.hpp"
#include "device/kernels_on_host.hpp"
#include "device/opencl/api.hpp"

// NOLINTBEGIN(modernize-avoid-c-arrays)
ASSAY_EMBED(assay_rule_source, ASSAY_SOURCE_DIR "/compare/element_rule.h");
ASSAY_EMBED(assay_kernel_source, ASSAY_SOURCE_DIR "/device/kernels.h");
ASSAY_EMBED(assay_recipe_source, ASSAY_SOURCE_DIR "/fingerprint/recipe.h");
ASSAY_EMBED(assay_fingerprint_source, ASSAY_SOURCE_DIR "/device/fingerprint_kernel.h");
ASSAY_EMBED(assay_screen_source, ASSAY_SOURCE_DIR "/device/screen_kernel.h");
// NOLINTEND(modernize-avoid-c-arrays)

namespace assay::device::opencl {
namespace {

constexpr const char* kPrelude = R"(
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#pragma OPENCL FP_CONTRACT OFF
typedef uchar u8;
typedef ushort u16;
typedef uint u32;
typedef ulong u64;
typedef long i64;
typedef double Real;
#define ASSAY_FUNCTION static inline
#define ASSAY_GENERIC
#define ASSAY_GLOBAL __global
#define ASSAY_KERNEL __kernel
#define ASSAY_SHARED __local
#define ASSAY_BARRIER barrier(CLK_LOCAL_MEM_FENCE)
#define ASSAY_THREAD get_local_id(0)
#define ASSAY_BLOCK get_group_id(0)
#define ASSAY_BLOCKS get_num_groups(0)
#define fused fma
#define fabsf fabs
static inline float half_value(u16 bits) { return vload_half(0, (const __private half*)&bits); }
)";

cl_mem buffer_of(const void* handle) { return static_cast<cl_mem>(const_cast<void*>(handle)); }

std::size_t offset_of(Address address) { return static_cast<std::size_t>(address.offset); }

class ClQueue : public Queue {
 public:
  /// `program` is null until the device has built it.
  ClQueue(cl_context context, cl_device_id id, const std::shared_ptr<_cl_program>& program)
      : queue_(ASSAY_CL_CREATE(clCreateCommandQueue, clReleaseCommandQueue, context, id,
                               cl_command_queue_properties{0})),
        program_(program) {}
  ClQueue(const ClQueue&) = delete;
  ClQueue& operator=(const ClQueue&) = delete;
  ~ClQueue() override { finish(); }

  void download(Address from, std::span<std::byte> to) override {
    enqueue("clEnqueueReadBuffer", ASSAY_CL(clEnqueueReadBuffer), buffer_of(from.handle), cl_bool{CL_FALSE},
            offset_of(from), to.size(), to.data());
  }
  void upload(std::span<const std::byte> from, Address to) override {
    enqueue("clEnqueueWriteBuffer", ASSAY_CL(clEnqueueWriteBuffer), buffer_of(to.handle), cl_bool{CL_FALSE},
            offset_of(to), from.size(), from.data());
  }
  void upload_rows(std::span<const std::byte> from, Address to, std::size_t row_bytes,
                   std::size_t pitch_bytes) override {
    using Triple = std::array<std::size_t, 3>;
    const Triple buffer_origin{offset_of(to), 0, 0};
    const Triple host_origin{};
    const Triple region{row_bytes, from.size() / row_bytes, 1};
    enqueue("clEnqueueWriteBufferRect", ASSAY_CL(clEnqueueWriteBufferRect), buffer_of(to.handle),
            cl_bool{CL_FALSE}, buffer_origin.data(), host_origin.data(), region.data(), pitch_bytes,
            std::size_t{0}, row_bytes, std::size_t{0}, from.data());
  }
  void copy(Address from, Address to, std::size_t size_bytes) override {
    enqueue("clEnqueueCopyBuffer", ASSAY_CL(clEnqueueCopyBuffer), buffer_of(from.handle),
            buffer_of(to.handle), offset_of(from), offset_of(to), size_bytes);
  }
  void clear(Address at, std::size_t size_bytes) override {
    const std::byte zero{};
    enqueue("clEnqueueFillBuffer", ASSAY_CL(clEnqueueFillBuffer), buffer_of(at.handle), &zero, sizeof zero,
            offset_of(at), size_bytes);
  }
  void launch(const std::string& name, unsigned blocks, const void* first, const void* second,
              const void* result, std::span<const std::byte> arguments) override {
    std::shared_ptr<_cl_kernel>& kernel = kernels_[name];
    if (!kernel) kernel = ASSAY_CL_CREATE(clCreateKernel, clReleaseKernel, program_.get(), name.c_str());
    cl_uint number = 0;
    for (const void* handle : {first, second, result})
      ASSAY_CL_CALL(clSetKernelArg, kernel.get(), number++, sizeof handle, &handle);
    ASSAY_CL_CALL(clSetKernelArg, kernel.get(), number, arguments.size(), arguments.data());
    const std::size_t block_threads = ASSAY_BLOCK_THREADS;
    const std::size_t threads = blocks * block_threads;
    enqueue("clEnqueueNDRangeKernel", ASSAY_CL(clEnqueueNDRangeKernel), kernel.get(), 1U, nullptr, &threads,
            &block_threads);
  }
  void wait() override { check("clWaitForEvents", finish()); }

 private:
  template <class Enqueue, class... Arguments>
  void enqueue(const char* function, Enqueue call, Arguments... arguments) {
    cl_event event = nullptr;
    check(function, call(queue_.get(), arguments..., 0, nullptr, &event));
    events_.push_back(event);
    ASSAY_CL_CALL(clFlush, queue_.get());
  }

  /// Only a command's event tells whether it failed.
  cl_int finish() {
    if (events_.empty()) return CL_SUCCESS;
    const cl_int status = ASSAY_CL(clWaitForEvents)(static_cast<cl_uint>(events_.size()), events_.data());
    for (cl_event event : events_) ASSAY_CL(clReleaseEvent)(event);
    events_.clear();
    return status;
  }

  std::shared_ptr<_cl_command_queue> queue_;
  const std::shared_ptr<_cl_program>& program_;
  std::map<std::string, std::shared_ptr<_cl_kernel>> kernels_;
  std::vector<cl_event> events_;
};

template <class Value>
Value property(cl_device_id id, cl_device_info what) {
  return info_of<Value>(ASSAY_CL(clGetDeviceInfo), id, what);
}

class ClDevice : public Device {
 public:
  ClDevice(cl_device_id id, std::shared_ptr<_cl_context> context)
      : Device({"OpenCL", property<std::array<char, 1024>>(id, CL_DEVICE_NAME).data(),
                property<cl_ulong>(id, CL_DEVICE_GLOBAL_MEM_SIZE),
                property<cl_ulong>(id, CL_DEVICE_MAX_MEM_ALLOC_SIZE),
                property<cl_uint>(id, CL_DEVICE_MAX_COMPUTE_UNITS),
                (property<cl_device_type>(id, CL_DEVICE_TYPE) & CL_DEVICE_TYPE_CPU) == 0}),
        id_(id),
        context_(std::move(context)) {}
  ClDevice(const ClDevice&) = delete;
  ClDevice& operator=(const ClDevice&) = delete;
  ~ClDevice() override { drop_channels(); }

  std::shared_ptr<const void> allocate(std::size_t size_bytes) override {
    return new_buffer(CL_MEM_READ_WRITE, size_bytes);
  }

  /// OpenCL pins the buffers that it keeps on the host, and mapping one gives their address.
  std::shared_ptr<std::byte> allocate_pinned(std::size_t size_bytes) override {
    const auto buffer = new_buffer(CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR, size_bytes);
    const auto queue = ASSAY_CL_CREATE(clCreateCommandQueue, clReleaseCommandQueue, context(), id_,
                                       cl_command_queue_properties{0});
    cl_int status = CL_SUCCESS;
    void* memory =
        ASSAY_CL(clEnqueueMapBuffer)(queue.get(), buffer.get(), CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0,
                                     size_bytes, 0, nullptr, nullptr, &status);
    check("clEnqueueMapBuffer", status);
    return {static_cast<std::byte*>(memory), [=](void* mapped) {
              ASSAY_CL(clEnqueueUnmapMemObject)(queue.get(), buffer.get(), mapped, 0, nullptr, nullptr);
              ASSAY_CL(clFinish)(queue.get());
            }};
  }

  std::unique_ptr<Queue> open_queue() override { return std::make_unique<ClQueue>(context(), id_, program_); }

  /// A device that flushes subnormal floats to zero would find them all equal.
  bool has_kernels() override {
    if (property<cl_device_fp_config>(id_, CL_DEVICE_DOUBLE_FP_CONFIG) == 0 ||
        (property<cl_device_fp_config>(id_, CL_DEVICE_SINGLE_FP_CONFIG) & CL_FP_DENORM) == 0 ||
        property<std::size_t>(id_, CL_DEVICE_MAX_WORK_GROUP_SIZE) < ASSAY_BLOCK_THREADS)
      return false;
    cl_context in = context();
    const std::scoped_lock lock(mutex_);
    if (!std::exchange(tried_program_, true)) program_ = built_program(in);
    return program_ != nullptr;
  }

 private:
  cl_context context() {
    const std::scoped_lock lock(mutex_);
    if (!context_)
      context_ = ASSAY_CL_CREATE(clCreateContext, clReleaseContext, nullptr, 1U, &id_, nullptr, nullptr);
    return context_.get();
  }

  std::shared_ptr<_cl_mem> new_buffer(cl_mem_flags flags, std::size_t size_bytes) {
    return ASSAY_CL_CREATE(clCreateBuffer, clReleaseMemObject, context(), flags, size_bytes, nullptr);
  }

  /// Null if the device's compiler refuses the kernels.
  std::shared_ptr<_cl_program> built_program(cl_context in) {
    std::array<const char*, 6> sources{kPrelude,
                                       assay_rule_source,
                                       assay_kernel_source,
                                       assay_recipe_source,
                                       assay_fingerprint_source,
                                       assay_screen_source};
    auto program = ASSAY_CL_CREATE(clCreateProgramWithSource, clReleaseProgram, in, cl_uint{sources.size()},
                                   sources.data(), nullptr);
    const cl_int status =
        ASSAY_CL(clBuildProgram)(program.get(), 1, &id_, "-cl-std=CL1.2 -w", nullptr, nullptr);
    return status == CL_SUCCESS ? program : nullptr;
  }

  cl_device_id id_;
  std::mutex mutex_;
  std::shared_ptr<_cl_context> context_;
  std::shared_ptr<_cl_program> program_;
  bool tried_program_ = false;
};

}  // namespace

DevicePtr make_device(cl_device_id id, std::shared_ptr<_cl_context> context) {
  return std::make_shared<ClDevice>(id, std::move(context));
}

}  // namespace assay::device::opencl
