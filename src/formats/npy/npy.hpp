#pragma once

#include <functional>
#include <string_view>

#include "core/file.hpp"
#include "core/source.hpp"

// NumPy's .npy format as a `Source`.

namespace assay::npy {

inline constexpr std::string_view kMagic = "\x93NUMPY";

[[nodiscard]] bool recognises(const File& file);

/// The file's one array. Pickled objects are refused.
[[nodiscard]] std::unique_ptr<Source> open(const std::shared_ptr<const File>& file);

/// What a .npy file of `size_bytes` holds, at its very end. `read_start(n)` gives up to n of its first bytes.
[[nodiscard]] ArrayInfo read_header(const std::function<std::string(std::size_t)>& read_start,
                                    std::uint64_t size_bytes);

/// Parses the dictionary in a header, which is UTF-8 from format 3 on and Latin-1 before.
[[nodiscard]] ArrayInfo parse_header(std::string_view header, bool utf8);

}  // namespace assay::npy
