#pragma once

#include <functional>

#include "child.hpp"
#include "process/journal.hpp"

// Deciding what a run meant, from the journals of its programs and from how the command ended.

namespace assay::cli {

using EntryVisitor = std::function<void(const ArrayReport&)>;

/// Several programs may verify one golden, each by itself, and all must pass. The worst one's entries go to
/// `on_entry`. `errors` are those that processes posted. `writes` says that the run's arrays are wanted,
/// which only one program may write.
[[nodiscard]] capture::Outcome judge_run(const std::vector<capture::Journal>& journals,
                                         const std::vector<std::string>& errors, const Ending& ending,
                                         bool writes, const EntryVisitor& on_entry);

}  // namespace assay::cli
