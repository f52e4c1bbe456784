#pragma once

// Sorts the lines of a file into the rows of its table and the text outside it.

#include "formats/text/columns.hpp"
#include "formats/text/header.hpp"

namespace assay::text {

struct Table {
  std::shared_ptr<Columns> columns;
  /// For a `LineReader`.
  Segment outside = {};
  std::uint64_t ignored_lines = 0;
  /// About the first line that looks like a row, but does not fit the header.
  std::string warning = {};
};

/// One for each column, and all distinct: "(column 1)" for one without a name, and "error#2" for a repeat.
[[nodiscard]] std::vector<std::string> column_names(const Header& header);

/// Unset if so much of the file is other text that it is rather a log. Throws if its numbers are ambiguous.
[[nodiscard]] std::optional<Table> read_table(LineReader lines, const Header& header,
                                              std::uint64_t file_bytes);

}  // namespace assay::text
