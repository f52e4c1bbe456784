#pragma once

#include <assay/assay.hpp>
#include <cstdlib>
#include <vector>

// A program's own side of a device. What it puts there has been queued, and not waited for.
#ifdef WITH_OPENCL

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include <chrono>
#include <thread>

class Card {
 public:
  Card() {
    cl_platform_id platform = nullptr;
    cl_device_id id = nullptr;
    if (clGetPlatformIDs(1, &platform, nullptr) != CL_SUCCESS ||
        clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &id, nullptr) != CL_SUCCESS)
      throw assay::Error("these tests need an OpenCL device, such as PoCL's");
    context = clCreateContext(nullptr, 1, &id, nullptr, nullptr, nullptr);
    queue = clCreateCommandQueue(context, id, 0, nullptr);
  }

  template <class T>
  assay::ClBuffer<T> put(const std::vector<T>& values, std::size_t first = 0) {
    const std::size_t size = values.size() * sizeof(T);
    cl_mem source =
        clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, size, const_cast<T*>(values.data()), nullptr);
    cl_mem buffer = clCreateBuffer(context, CL_MEM_READ_WRITE, size, nullptr, nullptr);
    cl_event gate = clCreateUserEvent(context, nullptr);
    clEnqueueCopyBuffer(queue, source, buffer, 0, 0, size, 1, &gate, nullptr);
    std::thread([gate] {
      std::this_thread::sleep_for(std::chrono::milliseconds(2));
      clSetUserEventStatus(gate, CL_COMPLETE);
    }).detach();
    return {buffer, queue, first};
  }

  cl_context context;
  cl_command_queue queue;
  void* stream = nullptr;
};

#elif defined(WITH_CUDA_DRIVER)

#include <dlfcn.h>

#include <cstring>

/// Whichever CUDA driver the loader finds: a GPU's, or the stand-in.
class Card {
 public:
  Card() {
    int device = 0;
    void* context = nullptr;
    call("cuInit", 0U);
    call("cuDeviceGet", &device, 0);
    call("cuDevicePrimaryCtxRetain", &context, device);
    call("cuCtxPushCurrent_v2", context);
    call("cuStreamCreate", &stream, /*non-blocking*/ 1U);
  }

  template <class T>
  T* put(const std::vector<T>& values, std::size_t first = 0) {
    const std::size_t size = values.size() * sizeof(T);
    void* pinned = nullptr;
    T* memory = nullptr;
    call("cuMemHostAlloc", &pinned, size, 0U);
    call("cuMemAlloc_v2", &memory, size);
    std::memcpy(pinned, values.data(), size);
    call("cuMemcpyHtoDAsync_v2", memory, pinned, size, stream);
    return memory + first;
  }

  void* stream = nullptr;

 private:
  template <class... Arguments>
  void call(const char* name, Arguments... arguments) {
    void* function = driver_ != nullptr ? dlsym(driver_, name) : nullptr;
    if (function == nullptr || reinterpret_cast<int (*)(Arguments...)>(function)(arguments...) != 0)
      throw assay::Error(name);
  }

  void* driver_ = dlopen("libcuda.so.1", RTLD_NOW);
};

#else

#include "stand_in.hpp"

class Card {
 public:
  template <class T>
  T* put(const std::vector<T>& values, std::size_t first = 0) {
    return static_cast<T*>(stand_in_put(values.data(), values.size() * sizeof(T), stream)) + first;
  }

  void* stream = stand_in_new_stream();
};

#endif
