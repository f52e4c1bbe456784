#pragma once

#include "formats/hdf5/dataset.hpp"

// A chunked HDF5 dataset as an `Array` that many threads can read at once.

namespace assay::hdf5 {

/// Fetches chunks as they are stored and decodes them outside the lock, where the filters and the type allow.
/// Call under the lock.
[[nodiscard]] std::unique_ptr<Array> open_chunked(Dataset dataset, hid_t creation_properties);

}  // namespace assay::hdf5
