#pragma once

// The values of a Zarr array.

#include "formats/zarr/metadata.hpp"

namespace assay::zarr {

/// Strings that vary in length are read at once, and held in memory.
[[nodiscard]] ArrayPtr open_array(const std::string& folder, const Metadata& metadata);

}  // namespace assay::zarr
