#pragma once

#include "core/source.hpp"

// A plain folder as a tree of the files in it.

namespace assay::folder {

/// What a folder needs to know of the formats.
struct EntryFormats {
  std::unique_ptr<Source> (*open)(const std::string& path);
  /// Such an entry is not listed.
  bool (*is_part_of_neighbour)(const std::string& path);
};

/// A folder whose children are its entries, hidden ones too. Symbolic links are followed.
[[nodiscard]] std::unique_ptr<Source> open(const std::string& path, EntryFormats formats);

}  // namespace assay::folder
