#pragma once

#include <assay/report.hpp>
#include <string>
#include <vector>

// The words for a text file that was compared line by line.
namespace assay {

/// Such as "2 of 40 lines differ, and 1 is only in the candidate".
[[nodiscard]] std::string lines_summary(const ArrayReport& entry);

/// The first lines that differ, from each side. Unless `all`, only a few of those that the entry has.
[[nodiscard]] std::vector<std::string> line_details(const TextDifferences& lines, bool all);

}  // namespace assay
