#pragma once

// `assay accept`: a candidate that has been found right takes the place of its golden.

#include <string>
#include <vector>

namespace assay::capture {

/// Puts a golden's candidate in its place, atomically: all of it, or the arrays that match `globs`. Arrays
/// that the candidate lacks are dropped, unless it comes from only a part of a run. Says what was done.
[[nodiscard]] std::string accept(const std::string& golden, const std::vector<std::string>& globs);

}  // namespace assay::capture
