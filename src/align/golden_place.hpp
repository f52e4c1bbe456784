#pragma once

#include <string>

#include "core/source.hpp"
#include "formats/open.hpp"
#include "rules/glob.hpp"

// What a walk down a tree must know about goldens, so that globs match there as they do in a running program.

namespace assay {

/// Whether an object lies in a golden, and where. It is made anew for each step down.
class GoldenPlace {
 public:
  /// Outside any golden.
  GoldenPlace() = default;
  /// At the root of a file, which may be no golden. `root` must outlive this and all the places below it.
  explicit GoldenPlace(Source& root);

  [[nodiscard]] bool in_golden() const { return root_ != nullptr; }
  /// Whether it is the golden's reserved group or lies below it.
  [[nodiscard]] bool is_reserved() const;
  /// The place of a child.
  [[nodiscard]] GoldenPlace below(const std::string& name) const;
  /// Whether `object`, which is at this place, is a scope's call, or holds the ghosts of one.
  [[nodiscard]] bool is_scope(Source& object) const;

 private:
  Source* root_ = nullptr;
  std::string path_;
};

/// The objects that lead from the root of a file to the one that "FILE:/path" picks.
class PickedPath {
 public:
  /// `path` is what the rules match, which is the input's own unless that picks nothing.
  PickedPath(const InputPath& input, std::vector<std::string> path, bool ends_in_group);

  [[nodiscard]] const std::vector<std::string>& names() const { return names_; }
  /// The step to the name at `depth`, from 0.
  [[nodiscard]] Step step(std::size_t depth) const;
  /// That of the picked object.
  [[nodiscard]] const GoldenPlace& golden_place() const { return place_; }

 private:
  std::vector<std::string> names_;
  bool ends_in_group_;
  std::shared_ptr<Source> root_;
  GoldenPlace place_;
  std::vector<bool> are_scopes_;
};

}  // namespace assay
