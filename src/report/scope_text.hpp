#pragma once

#include <assay/report.hpp>
#include <string>

#include "report/entry_text.hpp"
#include "report/scope_table.hpp"

// The text report's table of kernels, and the first failure of each, laid out for one screen.
namespace assay {

/// How many lines the text takes on a screen of 120 columns.
[[nodiscard]] std::size_t screen_lines(std::string_view text);

/// Breaks each line that is wider than that screen after a semicolon, where it has one, and indents the rest.
[[nodiscard]] std::string wrapped_to_screen(std::string_view text);

/// A row for each scope. If that takes more than `max_lines`, neighbours that pass share a row. A verbose
/// table is never shortened.
[[nodiscard]] std::string scope_table_text(const ScopeTable& table, std::optional<RunMode> mode,
                                           const TextStyle& style, std::size_t max_lines);

/// Each scope's first failures, under a line that says where the fault lies. Once they are long, the later
/// ones are cut to their first line and their cause. Of failures that show no fault, only the first of each
/// sort is listed.
[[nodiscard]] std::string scope_failures_text(const ScopeTable& table, std::optional<RunMode> mode,
                                              EntryFormatter& formatter);

}  // namespace assay
