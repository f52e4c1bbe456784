#pragma once

#include "core/array.hpp"
#include "formats/hdf5/library.hpp"

// Translating between libhdf5's datatypes and Assay's `DataType`.

namespace assay::hdf5 {

/// Describes a dataset's or attribute's own type, which is then also the type to read it as: numbers are
/// never converted by libhdf5. Call under the lock.
[[nodiscard]] DataType translate_type(hid_t type);

/// The type to store numbers, fixed-length strings or opaque bytes as, in the forms that h5py reads. A string
/// is marked as UTF-8 if its `value` is more than ASCII.
[[nodiscard]] Handle make_type(const DataType& type, const std::byte* value = nullptr);

[[nodiscard]] ArrayInfo describe_array(hid_t type, hid_t space);

}  // namespace assay::hdf5
