#pragma once

#include <assay/diff.hpp>

#include "blocks/plan.hpp"
#include "core/source.hpp"
#include "rules/rules.hpp"

namespace assay {

/// Walks two trees side by side, and adds to `report` an entry for each selected array and for every other
/// object that fails. `path` leads from the root of a file to `roots`, and gives their name.
/// Returns whether any array was selected away.
bool walk(const Pair<Source*>& roots, const std::vector<std::string>& path, Rules& rules,
          const DiffOptions& options, Report& report);

}  // namespace assay
