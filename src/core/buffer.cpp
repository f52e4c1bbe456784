#include "core/buffer.hpp"

#include <sys/mman.h>

#include <new>

#include "core/fail.hpp"

namespace assay {
namespace {

constexpr std::align_val_t kCacheLine{64};

/// From this size on, memory is mapped: malloc would keep freed buffers resident, past the memory budget.
constexpr std::size_t kMappedBytes = std::size_t{2} << 20;

}  // namespace

std::byte* Buffer::reserve(std::size_t size_bytes) {
  if (data_ && size_bytes <= capacity()) return data();
  release();
  void* memory = nullptr;
  if (size_bytes < kMappedBytes) {
    memory = ::operator new(size_bytes, kCacheLine);
  } else {
    memory = mmap(nullptr, size_bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED) fail("there is no memory for a buffer of {} bytes", size_bytes);
    madvise(memory, size_bytes, MADV_HUGEPAGE);
  }
  data_ = {static_cast<std::byte*>(memory), Free{size_bytes}};
  return data();
}

void Buffer::Free::operator()(std::byte* data) const {
  if (size_bytes < kMappedBytes) {
    ::operator delete(data, kCacheLine);
  } else {
    munmap(data, size_bytes);
  }
}

}  // namespace assay
