#pragma once

#include <string>

#include "core/source.hpp"
#include "formats/hdf5/container.hpp"

// Links are followed here, not by libhdf5, which also searches the working directory. Call under the lock.
namespace assay::hdf5 {

/// Null if the link dangles or loops. A link into a missing file throws: its values exist, but not here.
[[nodiscard]] ObjectPtr follow(const ObjectPtr& group, const std::string& name, const Link& link);

/// Null if nothing is at `path`.
[[nodiscard]] ObjectPtr resolve(const ObjectPtr& start, const std::string& path);

/// Of a soft or external link. It does not look for the file.
[[nodiscard]] LinkTarget read_target(const Object& group, const std::string& name, const Link& link);

/// Where a soft or external link points, as "/path" or "FILE:/path".
[[nodiscard]] std::string target_of(const Object& group, const std::string& name, const Link& link);

}  // namespace assay::hdf5
