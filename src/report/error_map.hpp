#pragma once

#include <assay/report.hpp>
#include <string>
#include <vector>

// A map in ASCII of where an array fails, for the text report on a terminal.
namespace assay {

/// The most failures that get a map in one text.
inline constexpr unsigned kMapsInText = 3;
/// Painting takes several times as long as comparing, so a larger array is not painted for a map alone.
inline constexpr std::uint64_t kMostElementsForMap = std::uint64_t{1} << 20;

/// A few lines of ASCII that show where an array fails. None if it has no pictures, or is too small to need
/// them.
[[nodiscard]] std::vector<std::string> error_map(const ArrayReport& entry, bool colour);

}  // namespace assay
