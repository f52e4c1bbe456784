#pragma once

// An AMReX plotfile as a `Source`, with the array /level_N/NAME for each level and component.

#include "core/source.hpp"

namespace assay::amrex {

[[nodiscard]] bool recognises(const std::string& folder);

/// Other files in the folder, such as those of particles, are its children too.
[[nodiscard]] std::unique_ptr<Source> open(const std::string& folder);

}  // namespace assay::amrex
