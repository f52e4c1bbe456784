#pragma once

// The byte shuffle of HDF5 and Blosc, which stores the first bytes of all elements together, then the second
// bytes, and so on.

#include <cstddef>

namespace assay {

/// Joins `count` elements whose first bytes start at `planes`, their second bytes `plane_bytes` further
/// on, and so forth. Compressors store arrays so, because like bytes compress better.
void unshuffle(const std::byte* planes, std::size_t plane_bytes, std::size_t element_bytes, std::size_t count,
               std::byte* elements);

/// The reverse, for whole planes.
void shuffle(const std::byte* elements, std::size_t element_bytes, std::size_t count, std::byte* planes);

}  // namespace assay
