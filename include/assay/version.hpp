#pragma once

// Says which release of Assay this is, and what it was built with.

#include <assay/export.hpp>
#include <string>

namespace assay {

/// The release, such as "0.1.0".
[[nodiscard]] ASSAY_API std::string version();

/// The release, the features built in and the instruction set in use, as `assay --version` prints them.
[[nodiscard]] ASSAY_API std::string build_description();

}  // namespace assay
