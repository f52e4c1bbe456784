#pragma once

#include "formats/hdf5/dataset.hpp"

// Reading through libhdf5, one thread at a time: for what only it can decode.
namespace assay::hdf5 {

/// Reads any box, variable-length data and references included. `dataset` must outlive the reader.
[[nodiscard]] std::unique_ptr<Reader> library_reader(const Dataset& dataset, std::size_t heap_bytes);

/// For compact datasets, and contiguous ones that hold pointers or were never written. Call under the lock.
[[nodiscard]] std::unique_ptr<Array> open_unchunked(Dataset dataset);

}  // namespace assay::hdf5
