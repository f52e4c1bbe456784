#pragma once

#include <string>

#include "core/fail.hpp"
#include "core/text.hpp"

// Checking the names that a caller gives to a store's groups, datasets and attributes, and making paths of
// them.

namespace assay {

/// The absolute path of `name` as seen from the group at `parent`.
[[nodiscard]] inline std::string path_from(const std::string& parent, const std::string& name) {
  std::string path;
  for (const std::string& part :
       path_components(name.starts_with('/') ? name : fmt::format("{}/{}", parent, name)))
    path.append("/").append(part);
  return path.empty() ? "/" : path;
}

/// Throws unless HDF5 would keep the text whole.
inline void check_text(std::string_view text, std::string_view what) {
  if (text.find('\0') != std::string::npos)
    fail("{} cannot hold a null character: \"{}\"", what, printable(text, 80));
}

inline void check_name(const std::string& name) {
  if (path_components(name).empty()) fail("\"{}\" is no name for a group, dataset or attribute", name);
  check_text(name, "a name");
}

}  // namespace assay
