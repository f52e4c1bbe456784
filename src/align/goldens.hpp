#pragma once

#include <memory>
#include <string>
#include <vector>

#include "core/source.hpp"
#include "formats/open.hpp"
#include "rules/glob.hpp"

// What a walk over files must know about goldens, so that globs match there as they do in a running program.

namespace assay {

/// As `golden::is_golden` and `golden::is_scope`, but false where the attributes cannot be read. That error
/// is reported where they are compared.
[[nodiscard]] bool is_marked_golden(Source& root);
[[nodiscard]] bool is_marked_scope(Source& object);

/// A view of a file, or of every file in a folder. If it is a golden, the boundary ghosts of "rho" appear
/// right after it as the group "rho#ghosts", and the reserved group that stores them is not listed. So ghosts
/// take their array's rules, scope and position in the order of recording.
[[nodiscard]] std::unique_ptr<Source> with_ghosts_beside_arrays(std::unique_ptr<Source> root);

/// The objects that lead from the root of a file to the one that "FILE:/path" picks.
class PickedPath {
 public:
  PickedPath() = default;
  /// `path` is what the rules match, which is the input's own unless that picks nothing.
  PickedPath(const InputPath& input, std::vector<std::string> path, bool ends_in_group);

  [[nodiscard]] const std::vector<std::string>& names() const { return names_; }
  /// The step to the name at `depth`, from 0.
  [[nodiscard]] Step step(std::size_t depth) const;
  /// Whether it leads down from the root of a golden.
  [[nodiscard]] bool in_golden() const { return in_golden_; }

 private:
  std::vector<std::string> names_;
  bool ends_in_group_ = false;
  bool in_golden_ = false;
  std::vector<bool> are_scopes_;
};

}  // namespace assay
