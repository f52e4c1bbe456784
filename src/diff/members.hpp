#pragma once

// Globs that reach into an array's compound type, as "array/member" does.

#include "blocks/plan.hpp"
#include "core/array.hpp"
#include "rules/rules.hpp"

namespace assay {

/// Fills in the policy's members, and says whether the array or any of its values is selected.
[[nodiscard]] bool select_members(const Pair<ArrayPtr>& arrays, Rules& rules, const Rules::Cursor& cursor,
                                  Policy& policy);

}  // namespace assay
