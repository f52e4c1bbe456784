#pragma once

#include "align/goldens.hpp"
#include "core/source.hpp"
#include "diff/entry_stream.hpp"
#include "diff/shared_files.hpp"
#include "diff/walk_partition.hpp"
#include "engine/options.hpp"

// Walking two trees side by side, and handing each pair of arrays of one name to the comparison.

namespace assay {

/// What one rank's walk found, beside its report.
struct WalkResult {
  /// Whether any array was selected away.
  bool skipped_arrays = false;
  /// Whether a golden has ghosts that were left out, since the other side is a fingerprint.
  bool skipped_ghosts = false;
  LinkedFiles linked_files;
  /// The names in a folder that lead to one and the same file or folder on both sides.
  std::set<std::string> same_files;
  /// Such as "units of /time": attributes that say what the values mean, and differ but are ignored.
  std::set<std::string> ignored_units;
  /// Those that many arrays may give alike.
  std::set<std::string> warnings;
  /// One for each entry of the report.
  std::vector<EntryPosition> positions;
  /// A single rank leaves only those that share a factor.
  std::vector<LargeArrays> large_arrays;
  std::uint64_t names_hash = 0;
};

/// Walks two trees side by side, and adds to `report` an entry for each selected array and for every other
/// object that fails, of those that fall to this rank. It does not communicate. A lone process
/// moves entries on to `stream` as it goes, so `report` may be left with only the last ones.
/// `path` leads from the root of a file to `roots`, and gives their name.
[[nodiscard]] WalkResult walk(const Pair<Source*>& roots, const PickedPath& path, Rules& rules,
                              const EngineOptions& options, const Ranks& ranks, Report& report,
                              EntryStream& stream);

}  // namespace assay
