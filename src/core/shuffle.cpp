#include "core/shuffle.hpp"

namespace assay {
namespace {

/// With the size fixed, compilers turn this into vector interleaving.
template <std::size_t kBytes>
void join(const std::byte* __restrict planes, std::size_t plane_bytes, std::size_t count,
          std::byte* __restrict elements) {
  for (std::size_t i = 0; i < count; ++i) {
    for (std::size_t byte = 0; byte < kBytes; ++byte)
      elements[i * kBytes + byte] = planes[byte * plane_bytes + i];
  }
}

}  // namespace

void unshuffle(const std::byte* planes, std::size_t plane_bytes, std::size_t element_bytes, std::size_t count,
               std::byte* elements) {
  switch (element_bytes) {
    case 2: return join<2>(planes, plane_bytes, count, elements);
    case 4: return join<4>(planes, plane_bytes, count, elements);
    case 8: return join<8>(planes, plane_bytes, count, elements);
    case 16: return join<16>(planes, plane_bytes, count, elements);
    default:
      for (std::size_t byte = 0; byte < element_bytes; ++byte) {
        for (std::size_t i = 0; i < count; ++i)
          elements[i * element_bytes + byte] = planes[byte * plane_bytes + i];
      }
  }
}

void shuffle(const std::byte* elements, std::size_t element_bytes, std::size_t count, std::byte* planes) {
  for (std::size_t byte = 0; byte < element_bytes; ++byte) {
    for (std::size_t i = 0; i < count; ++i) planes[byte * count + i] = elements[i * element_bytes + byte];
  }
}

}  // namespace assay
