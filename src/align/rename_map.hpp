#pragma once

#include <map>
#include <set>

#include "core/source.hpp"
#include "rules/reading.hpp"

// The `rename` rule, which shows the candidate's objects under the names that the reference has for them.

namespace assay {

/// What `rename` does to the objects in and below one group. Nothing vanishes: what a renamed object
/// displaces is listed with " (not renamed)" after its name.
class RenameMap {
 public:
  /// It takes effect if the group has the candidate's path. The first for a name wins.
  void add(const Rename& rename, const std::shared_ptr<Source>& group);

  [[nodiscard]] std::vector<std::string> child_names(Source& group) const;
  /// Null if there is no such object. Unless `leads_into(name)`, there is then no such child.
  [[nodiscard]] std::shared_ptr<Source> child(Source& group, const std::string& name) const;

  /// Whether something is moved to a place below that child, or from one.
  [[nodiscard]] bool leads_into(const std::string& name) const;
  [[nodiscard]] bool leads_out_of(const std::string& name) const;
  [[nodiscard]] RenameMap below(const std::string& name) const;

 private:
  using Path = std::vector<std::string>;

  [[nodiscard]] Path stored_path(const std::string& name) const;

  /// It is opened only when it is wanted, since a wildcard can rename thousands of files.
  struct Arrival {
    std::shared_ptr<Source> group;
    Path path;
  };

  std::map<Path, Arrival> moved_in_;
  std::map<Path, Path> origins_;
  std::set<Path> moved_out_;
};

}  // namespace assay
