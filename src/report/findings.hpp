#pragma once

#include <assay/report.hpp>
#include <string>
#include <string_view>
#include <vector>

// The lines that report findings: where values differ, how they differ, and the cause if one is proved.
namespace assay {

[[nodiscard]] std::string_view name_of(FindingKind kind);
[[nodiscard]] std::string_view name_of(Cause cause);

/// What finding `i` leaves unaccounted for. Empty unless it is the last about its member, and leaves some.
[[nodiscard]] std::string unexplained_text(const ArrayReport& entry, std::size_t i);

/// Such as "cause: halo (the exchange between blocks)". Empty unless finding `i` is the first about its
/// member with that cause.
[[nodiscard]] std::string cause_text(const ArrayReport& entry, std::size_t i);

/// A line for each finding, one for the mismatches that none accounts for, and then the cause.
[[nodiscard]] std::vector<std::string> finding_lines(const ArrayReport& entry);

}  // namespace assay
