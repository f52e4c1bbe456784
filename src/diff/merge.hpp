#pragma once

#include "diff/walk.hpp"

// Joining what several ranks found in their shares of a comparison into one report.

namespace assay {

/// Leaves on rank 0 what a single process would have found. Collective.
void merge_walks(const Ranks& ranks, Rules& rules, WalkResult& walked, Report& report);

}  // namespace assay
