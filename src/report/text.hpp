#pragma once

#include <assay/report.hpp>

namespace assay {

/// The text report's two parts, for a program that sends them to different streams.
/// The first is the warnings and what stopped the comparison; `with_entries` adds unreadable arrays.
void write_diagnostics(std::ostream& out, const Report& report, const TextStyle& style, bool with_entries);
void write_results(std::ostream& out, const Report& report, const TextStyle& style);

}  // namespace assay
