#include <algorithm>
#include <bit>

#include "core/fail.hpp"
#include "paged/store.hpp"

namespace assay::paged {
namespace {

/// Large pages hide a transfer's latency, and small ones let a small cache follow many rows at once.
constexpr std::size_t kSmallPageBytes = 4 << 10;
constexpr std::size_t kLargePageBytes = 64 << 10;
constexpr std::size_t kWantedFrames = 256;
/// Keeps the table under 8 MiB, unless that would leave the cache fewer frames than are wanted.
constexpr std::size_t kWantedPages = 1 << 19;
constexpr std::size_t kMaxBytes = std::size_t{1} << 62;

std::size_t suitable_page_bytes(std::size_t size_bytes, std::size_t cache_bytes) {
  // Twice, as it is then rounded down.
  const std::size_t wanted = std::max(kLargePageBytes, 2 * (size_bytes / kWantedPages));
  return std::min(cache_bytes, std::clamp(cache_bytes / kWantedFrames, kSmallPageBytes, wanted));
}

}  // namespace

Geometry make_geometry(std::size_t size, std::size_t element_bytes, std::size_t cache_bytes,
                       std::size_t page_bytes) {
  if (size > kMaxBytes / element_bytes)
    fail("a paged array cannot have {} elements of {} bytes", size, element_bytes);
  if (page_bytes == 0) page_bytes = suitable_page_bytes(size * element_bytes, cache_bytes);
  const std::size_t page_size = std::clamp<std::size_t>(page_bytes / element_bytes, 1, std::bit_ceil(size));
  Geometry geometry{size, element_bytes, static_cast<unsigned>(std::countr_zero(std::bit_floor(page_size)))};
  if (cache_bytes < geometry.page_bytes())
    fail("a cache of {} bytes cannot hold a page of {}", cache_bytes, geometry.page_bytes());
  geometry.frames = std::min(cache_bytes / geometry.page_bytes(), geometry.pages());
  return geometry;
}

}  // namespace assay::paged
