#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "core/file.hpp"

namespace assay::hdf5 {

/// A contiguous dataset's header, split into what varies among datasets of one kind and what does not.
struct HeaderOutline {
  /// Its messages as stored, less the data's address, times and the attributes' contents.
  /// In one file, equal patterns mean equal types, shapes, storage sizes and attribute names.
  std::string pattern;
  std::uint64_t data_address = 0;
  /// The header has checksums, which were not checked.
  bool checksummed = false;
};

/// Only frames the messages: what they mean is left to libhdf5. Unset for any other object, and for
/// anything unusual or damaged. The file must have no user block, and 8-byte addresses and lengths.
[[nodiscard]] std::optional<HeaderOutline> outline_header(const File& file, std::uint64_t address);

}  // namespace assay::hdf5
