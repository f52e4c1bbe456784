#pragma once

#include <string>

#include "formats/hdf5/container.hpp"

// Turning HDF5 references into the paths of their targets, since addresses differ between equal files.

namespace assay::hdf5 {

/// The size in a file of the references that HDF5 1.12 added. An older libhdf5 hands them over undecoded.
inline constexpr std::size_t kStoredReferenceBytes = 18;

/// The path of a reference's target, with its region or attribute if it has one; empty for a null one.
/// The size tells the kind of reference. It is released, and of no further use. Call under the lock.
[[nodiscard]] std::string take_reference(Container& container, const std::byte* reference, std::size_t size);

}  // namespace assay::hdf5
