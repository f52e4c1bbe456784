#pragma once

// Decides whether a text file starts a table, and with which delimiter and names.

#include <optional>

#include "formats/text/lines.hpp"

namespace assay::text {

/// The header must be among so many lines that are not blank.
inline constexpr std::size_t kMaxLinesAboveTable = 1000;
inline constexpr std::size_t kMaxColumns = 16384;

struct Header {
  char delimiter;
  /// As they are written, so one may be empty or repeated.
  std::vector<std::string> names;
  std::uint64_t line;
  std::uint64_t first_row_line;
  /// How many numbers the first row has.
  std::size_t numbers;
};

/// A header is a line of names that a row of as many cells follows, with a number among them. If there is
/// none, `doubt` may be set to why the file only looks like a table. With an `earlier` one, which may
/// be that of a few settings, it finds a wider one that has the same delimiter.
[[nodiscard]] std::optional<Header> find_header(LineReader lines, std::string& doubt,
                                                const Header* earlier = nullptr);

}  // namespace assay::text
