#pragma once

// The elements of a VTK XML file, without the text in them, which can be as large as the file.

#include <map>
#include <string>
#include <vector>

#include "core/file.hpp"

namespace assay::vtk {

struct Element {
  std::string name;
  std::map<std::string, std::string> attributes = {};
  std::vector<Element> children = {};
  /// The stretch of the file that its own text is in. For `AppendedData`, all that follows the underscore.
  std::uint64_t text_start = 0;
  std::uint64_t text_end = 0;

  /// The first of that name, or null.
  [[nodiscard]] const Element* child(std::string_view wanted) const;
  [[nodiscard]] std::string attribute(const std::string& key, const std::string& otherwise = "") const;
};

/// It stops at appended data, which need not be XML.
[[nodiscard]] Element parse_elements(const File& file);

}  // namespace assay::vtk
