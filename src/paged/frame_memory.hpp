#pragma once

// Allocates and fills frames, the slots of the cache that each hold one page.

#include <cstddef>
#include <memory>

namespace assay::paged {

/// Zeros, aligned to a page of the system, that take no memory until they are written.
[[nodiscard]] std::shared_ptr<std::byte> map_zeros(std::size_t size_bytes);

/// Copies into a frame, or clears it if `from` is null. An optimistic reader may be looking at any frame at
/// any time, so every store is atomic, and publishes the change of state that came before it.
void store_in_frame(std::byte* to, const std::byte* from, std::size_t size_bytes);

}  // namespace assay::paged
