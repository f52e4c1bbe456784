#pragma once

#include <assay/diff.hpp>

#include "core/ranks.hpp"

namespace assay {

struct RuleTables;

/// As `diff`, by ranks that all see the same files. Only rank 0's report means anything.
/// `tables`, if given, stand in for a rules file.
Report diff_together(const Ranks& ranks, const std::string& reference, const std::string& candidate,
                     const DiffOptions& options, const RuleTables* tables = nullptr);

}  // namespace assay
