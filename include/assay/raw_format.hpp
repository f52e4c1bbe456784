#pragma once

// Lets a caller give the type and shape of a binary file that has no header.

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace assay {

/// What is in files that do not describe themselves: raw binary, and Fortran's unformatted records.
struct RawFormat {
  /// Each Fortran record is an array; all together are one; or the file has no record markers.
  enum class Records { Each, Joined, None };

  /// Such as "f32", or "i32, f64[3]" for a struct without padding. While empty, bytes are compared.
  std::string type = {};
  /// One length may be -1, for what the size leaves. Unset is one axis.
  std::optional<std::vector<std::int64_t>> shape = std::nullopt;
  /// Unset is the byte order of the record markers, or else little-endian.
  std::optional<bool> big_endian = std::nullopt;
  /// Whether the first axis is the fastest, as in Fortran.
  std::optional<bool> column_major = std::nullopt;
  /// Bytes to skip at the start of the file or record. They are not compared.
  std::optional<std::uint64_t> offset = std::nullopt;
  /// Unset is `Each` if the file's markers fit, and otherwise `None`.
  std::optional<Records> records = std::nullopt;
};

}  // namespace assay
