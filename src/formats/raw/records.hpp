#pragma once

#include <string>
#include <vector>

#include "core/flat_array.hpp"

// Finding the records of an unformatted Fortran file by the length markers around each.

namespace assay::raw {

/// A file may have more records than this only if they are joined, and few differ in length from the last.
inline constexpr std::size_t kMaxRecords = 65536;

/// The contents of a file of Fortran's sequential unformatted records.
struct Records {
  /// Why the file is not one, or empty.
  std::string fault;
  bool big_endian = false;
  std::uint64_t count = 0;
  /// The first `kMaxRecords`. One of more than 2 GiB has several segments.
  std::vector<std::vector<Segment>> each = {};
  /// All of them end to end. Incomplete if there are more than `kMaxRecords` segments.
  std::vector<Segment> joined = {};
};

/// Tries markers of 4 and 8 bytes in both byte orders: every record must end with the length that it starts
/// with, the last with the file, and one must hold something. It stops after `enough` records.
[[nodiscard]] Records find_records(const std::shared_ptr<const File>& file, std::uint64_t enough);

}  // namespace assay::raw
