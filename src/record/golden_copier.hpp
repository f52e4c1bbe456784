#pragma once

// Copies checks from existing goldens into a new one, each with its mask, its boundary ghosts and the scopes
// around it.

#include <vector>

#include "golden/golden.hpp"
#include "record/golden_writer.hpp"

namespace assay::capture {

/// A check, and the golden and step that hold it.
struct CheckToCopy {
  const Golden* golden;
  const RecordedStep* step;
  const CheckKey* key;
};

/// The checks are those of one step, in the order that they are to have. What was compressed stays so.
void copy_checks(const std::vector<CheckToCopy>& checks, GoldenWriter& writer);

}  // namespace assay::capture
