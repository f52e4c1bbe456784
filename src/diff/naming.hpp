#pragma once

#include <string>

#include "core/source.hpp"

// How a report names an object inside a file, or inside a file in a folder.

namespace assay {

/// Whether it is a file of arrays, when found in a folder.
[[nodiscard]] inline bool opens_as_arrays(const Source& source) {
  return source.kind() == Source::Kind::Group || source.kind() == Source::Kind::Array;
}

/// "/group/x" within a file; "run/notes.txt" and "run/data.h5:/" within a folder, whose own name is empty.
[[nodiscard]] inline std::string child_path(const std::string& parent, const std::string& name,
                                            bool is_file_of_arrays) {
  return parent + (parent.empty() || parent.ends_with('/') ? "" : "/") + name +
         (is_file_of_arrays ? ":/" : "");
}

}  // namespace assay
