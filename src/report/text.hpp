#pragma once

#include <assay/report.hpp>

// The part of the text report that a command sends to standard error. The rest comes from `text_renderer`.
namespace assay {

/// Writes the warnings, and the errors that stopped the comparison. `with_entries` adds unreadable arrays.
void write_diagnostics(std::ostream& out, const Report& report, const TextStyle& style, bool with_entries);

}  // namespace assay
