#pragma once

// Compares two texts line by line, and finds its way again after lines that only one of them has.

#include <array>
#include <assay/report.hpp>

#include "formats/text/lines.hpp"
#include "rules/rules.hpp"

namespace assay {

/// So many lines in a row can be added or missing, and still be reported as that.
inline constexpr std::size_t kMaxUnpairedLines = 10'000;

/// The texts pass only if their lines pass one for one, so the search for added lines changes no verdict.
/// Throws as the readers do.
void compare_lines(std::array<text::LineReader, 2>& readers, const Policy& policy, ArrayReport& entry);

}  // namespace assay
