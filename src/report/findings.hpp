#pragma once

#include <assay/report.hpp>
#include <string>
#include <string_view>
#include <vector>

namespace assay {

[[nodiscard]] std::string_view name_of(FindingKind kind);
[[nodiscard]] std::string_view name_of(Cause cause);

/// What finding `i` leaves unaccounted for. Empty unless it is the last about its member, and leaves some.
[[nodiscard]] std::string unexplained_text(const ArrayReport& entry, std::size_t i);

/// A line for each finding, and one for the mismatches that none accounts for.
[[nodiscard]] std::vector<std::string> finding_lines(const ArrayReport& entry);

}  // namespace assay
