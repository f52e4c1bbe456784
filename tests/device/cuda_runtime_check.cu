// Checks that memory from CUDA's own runtime is recognised, and that queued work is waited for. It needs a
// GPU, and exits 77 without one.

#include <cuda_runtime.h>

#include <cstdio>
#include <cstdlib>

#include "device/runtime.hpp"

namespace {

__global__ void write_late(int* place, int value) {
  for (const long long start = clock64(); clock64() - start < 100'000'000;) continue;
  *place = value;
}

void require(bool holds, const char* claim) {
  if (holds) return;
  std::printf("FAIL: %s\n", claim);
  std::exit(1);
}

int read_as_assay_does(int* place, cudaStream_t stream) {
  const auto residence = assay::device::cuda::locate_and_wait(place, sizeof(int), stream);
  require(residence.has_value(), "the pointer is recognised");
  if (!residence->device) return *place;
  int value = 0;
  const auto queue = residence->device->open_queue();
  queue->download(residence->address, std::as_writable_bytes(std::span(&value, 1)));
  queue->wait();
  return value;
}

}  // namespace

int main() {
  int count = 0;
  if (cudaGetDeviceCount(&count) != cudaSuccess || count == 0) return 77;
  int value = 0;
  for (int round = 0; round < 2; ++round) {
    cudaStream_t stream = nullptr;
    int* places[4] = {};
    cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
    cudaMalloc(&places[0], sizeof(int));
    cudaMallocAsync(&places[1], sizeof(int), stream);
    cudaMallocManaged(&places[2], sizeof(int));
    cudaMallocHost(&places[3], sizeof(int));
    for (int* place : places) {
      for (cudaStream_t given : {stream, cudaStream_t()}) {
        write_late<<<1, 1, 0, stream>>>(place, ++value);
        require(read_as_assay_does(place, given) == value, "queued work is finished first");
      }
    }
    require(!assay::device::cuda::locate_and_wait(&value, sizeof value, nullptr), "the stack is host memory");
    require(cudaGetLastError() == cudaSuccess, "the program sees no error");
    cudaDeviceReset();
  }
  std::puts("CUDA's runtime: device, pool, managed and pinned memory are read after their work");
}
