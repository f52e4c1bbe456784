#include "paged/frame_memory.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <cstdint>
#include <cstring>

#include "core/fail.hpp"

namespace assay::paged {
namespace {

template <class Word>
void store_words(std::byte* to, const std::byte* from, std::size_t first, std::size_t end) {
#pragma GCC unroll 8
  for (std::size_t at = first; at < end; at += sizeof(Word)) {
    Word word = 0;
    if (from != nullptr) std::memcpy(&word, from + at, sizeof word);
    __atomic_store_n(reinterpret_cast<Word*>(to + at), word, __ATOMIC_RELEASE);
  }
}

}  // namespace

std::shared_ptr<std::byte> map_zeros(std::size_t size_bytes) {
  const std::size_t length = std::max<std::size_t>(size_bytes, 1);
  void* memory = mmap(nullptr, length, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED)  // NOLINT(performance-no-int-to-ptr)
    fail("there is not enough memory for {} bytes of a paged array's cache or table", size_bytes);
  return {static_cast<std::byte*>(memory), [length](std::byte* mapped) { munmap(mapped, length); }};
}

void store_in_frame(std::byte* to, const std::byte* from, std::size_t size_bytes) {
  const std::size_t head = std::min(size_bytes, -reinterpret_cast<std::uintptr_t>(to) % 8);
  const std::size_t tail = size_bytes - (size_bytes - head) % 8;
  store_words<std::uint8_t>(to, from, 0, head);
  store_words<std::uint64_t>(to, from, head, tail);
  store_words<std::uint8_t>(to, from, tail, size_bytes);
}

}  // namespace assay::paged
