#pragma once

#include "formats/hdf5/dataset.hpp"

// A virtual HDF5 dataset, whose values lie in other datasets, as an `Array`.

namespace assay::hdf5 {

/// Assembles a virtual dataset from its sources, each read as any other dataset is. libhdf5 only works out
/// the selections: its own reading gives the fill value for any source that it fails to open.
/// `depth` counts the virtual datasets that led to this one. Call under the lock.
[[nodiscard]] std::unique_ptr<Array> open_virtual(Dataset dataset, hid_t creation_properties, int depth);

}  // namespace assay::hdf5
