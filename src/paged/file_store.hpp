#pragma once

// Keeps a paged array's pages in a temporary file.

#include "paged/store.hpp"

namespace assay::paged {

/// The folder that `PagedOptions::folder` means.
[[nodiscard]] std::string folder_or_temporary(const std::string& folder);

/// In a sparse file without a name.
[[nodiscard]] std::unique_ptr<Store> file_store(const Geometry& geometry, const std::string& folder);

}  // namespace assay::paged
