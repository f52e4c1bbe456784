#pragma once

#include "core/array.hpp"
#include "formats/hdf5/container.hpp"

// Listing and reading the attributes of an HDF5 object. Call these under the lock.

namespace assay::hdf5 {

[[nodiscard]] std::vector<std::string> attribute_names(const Object& owner);

/// Reads, whole, an attribute of the object that `path` leads to from `start` by hard links.
[[nodiscard]] std::unique_ptr<Array> read_attribute(const Object& start, const std::string& path,
                                                    const std::string& name);

}  // namespace assay::hdf5
