#pragma once

#include <assay/report.hpp>
#include <nlohmann/json_fwd.hpp>

// What the page's script reads.
namespace assay::page {

/// JSON of under 9 MB, in ASCII and without a "<", so that no name can end the element that holds it.
void write_data(std::ostream& out, const Report& report);

/// The entry must have pictures. Its overview is shrunk to `max_cells`.
[[nodiscard]] nlohmann::json pictures_json(const ArrayReport& entry, std::uint64_t max_cells);

/// Of the JSON for one cell, rounded up.
inline constexpr std::uint64_t kBytesPerCell = 6;

}  // namespace assay::page
