#pragma once

#include <string_view>

#include "core/file.hpp"
#include "core/source.hpp"

namespace assay::npy {

[[nodiscard]] bool recognises(const File& file);

/// The file's one array. Pickled objects are refused.
[[nodiscard]] std::unique_ptr<Source> open(std::shared_ptr<const File> file);

/// Parses the dictionary in a header, which is UTF-8 from format 3 on and Latin-1 before.
[[nodiscard]] ArrayInfo parse_header(std::string_view header, bool utf8);

}  // namespace assay::npy
