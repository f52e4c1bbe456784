#pragma once

// A Zarr group or array, of version 2 or 3, as a `Source`.

#include "core/source.hpp"

namespace assay::zarr {

[[nodiscard]] bool recognises(const std::string& folder);

/// Other files in a group are its children too.
[[nodiscard]] std::unique_ptr<Source> open(const std::string& folder);

}  // namespace assay::zarr
