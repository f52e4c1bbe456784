#include "align/rename_map.hpp"

#include <algorithm>

#include "core/walk_down.hpp"

namespace assay {
namespace {

constexpr std::string_view kDisplaced = " (not renamed)";

bool is_below(const std::vector<std::string>& path, const std::string& name) {
  return path.size() > 1 && path[0] == name;
}

}  // namespace

void RenameMap::add(const Rename& rename, const std::shared_ptr<Source>& group) {
  const std::shared_ptr<Source> object = walk_down(group, rename.in_candidate);
  // Two objects cannot take one name: the second stays where it is.
  if (!object || !moved_in_.emplace(rename.in_reference, object).second) return;
  origins_[rename.in_reference] = rename.in_candidate;
  moved_out_.insert(rename.in_candidate);
}

std::vector<std::string> RenameMap::child_names(Source& group) const {
  std::vector<std::string> names = group.child_names();
  std::erase_if(names, [this](const std::string& name) { return moved_out_.contains({name}); });
  for (std::string& name : names) {
    if (moved_in_.contains({name})) name += kDisplaced;
  }
  for (const auto& [path, object] : moved_in_) {
    if (std::find(names.begin(), names.end(), path[0]) == names.end()) names.push_back(path[0]);
  }
  return names;
}

std::shared_ptr<Source> RenameMap::child(Source& group, const std::string& name) const {
  if (const auto arrival = moved_in_.find({name}); arrival != moved_in_.end()) return arrival->second;
  if (moved_out_.contains({name})) return nullptr;
  return group.child(stored_path(name)[0]);
}

RenameMap::Path RenameMap::stored_path(const std::string& name) const {
  if (const auto origin = origins_.find({name}); origin != origins_.end()) return origin->second;
  const std::string displaced =
      name.substr(0, name.size() - (name.ends_with(kDisplaced) ? kDisplaced.size() : 0));
  return {moved_in_.contains({displaced}) ? displaced : name};
}

bool RenameMap::leads_into(const std::string& name) const {
  return std::any_of(moved_in_.begin(), moved_in_.end(),
                     [&](const auto& arrival) { return is_below(arrival.first, name); });
}

bool RenameMap::leads_out_of(const std::string& name) const { return !below(name).moved_out_.empty(); }

RenameMap RenameMap::below(const std::string& name) const {
  RenameMap inner;
  for (const auto& [path, object] : moved_in_) {
    if (is_below(path, name)) inner.moved_in_.emplace(Path(path.begin() + 1, path.end()), object);
  }
  // What left a group is missing from it under whichever name the group has now.
  const Path stored = stored_path(name);
  for (const Path& path : moved_out_) {
    if (path.size() > stored.size() && std::equal(stored.begin(), stored.end(), path.begin()))
      inner.moved_out_.emplace(path.begin() + std::ssize(stored), path.end());
  }
  return inner;
}

}  // namespace assay
