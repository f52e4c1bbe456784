#pragma once

#include "blocks/sweep.hpp"
#include "core/ranks.hpp"
#include "explain/evidence.hpp"
#include "explain/subject.hpp"

namespace assay::explain {

/// Guesses at causes from a sample, and tests the guesses on every cell in one pass, which `ranks` share.
/// The result is on rank 0. It covers no cells if the shapes differ and no order of the axes explains that.
[[nodiscard]] Evidence investigate(Subject subject, const Resources& resources, const Ranks& ranks);

}  // namespace assay::explain
