#pragma once

#include <optional>
#include <string>

// The file md.idx in a BP4 or BP5 folder.
namespace assay::adios {

/// Unset if the folder has none.
[[nodiscard]] std::optional<int> index_version(const std::string& folder);

/// Throws unless it is whole, and ends at the step that md.0 ends at. ADIOS2 takes a short index for one of
/// fewer steps, and waits for ever for the rest of a short md.0. It also throws if an array changes its type.
void check_index(const std::string& folder);

}  // namespace assay::adios
