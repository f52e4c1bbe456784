#pragma once

#include "core/source.hpp"

namespace assay::folder {

using OpenEntry = std::unique_ptr<Source> (*)(const std::string& path);

/// A folder whose children are its entries, hidden ones too, but for those that are part of another.
/// Symbolic links are followed.
[[nodiscard]] std::unique_ptr<Source> open(const std::string& path, OpenEntry open_entry);

}  // namespace assay::folder
