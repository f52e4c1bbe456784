#include "align/rename_map.hpp"

#include <algorithm>
#include <assay/error.hpp>

#include "core/walk_down.hpp"

namespace assay {
namespace {

constexpr std::string_view kDisplaced = " (not renamed)";

bool is_below(const std::vector<std::string>& path, const std::string& name) {
  return path.size() > 1 && path[0] == name;
}

/// What cannot be opened is there, and fails under its new name.
bool is_there(const std::shared_ptr<Source>& group, const std::vector<std::string>& path) {
  try {
    return walk_down(group, path) != nullptr;
  } catch (const Error&) {
    return true;
  }
}

}  // namespace

void RenameMap::add(const Rename& rename, const std::shared_ptr<Source>& group) {
  // Two objects cannot take one name: the second stays where it is.
  if (!is_there(group, rename.in_candidate) ||
      !moved_in_.try_emplace(rename.in_reference, Arrival{group, rename.in_candidate}).second)
    return;
  origins_[rename.in_reference] = rename.in_candidate;
  moved_out_.insert(rename.in_candidate);
}

std::vector<std::string> RenameMap::child_names(Source& group) const {
  std::vector<std::string> names = group.child_names();
  std::erase_if(names, [this](const std::string& name) { return moved_out_.contains({name}); });
  for (std::string& name : names) {
    if (moved_in_.contains({name})) name += kDisplaced;
  }
  if (moved_in_.empty()) return names;
  std::set<std::string> listed(names.begin(), names.end());
  for (const auto& [path, arrival] : moved_in_) {
    if (listed.insert(path[0]).second) names.push_back(path[0]);
  }
  return names;
}

std::shared_ptr<Source> RenameMap::child(Source& group, const std::string& name) const {
  if (const auto arrival = moved_in_.find({name}); arrival != moved_in_.end())
    return walk_down(arrival->second.group, arrival->second.path);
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
  const auto next = moved_in_.upper_bound({name});
  return next != moved_in_.end() && is_below(next->first, name);
}

bool RenameMap::leads_out_of(const std::string& name) const { return !below(name).moved_out_.empty(); }

RenameMap RenameMap::below(const std::string& name) const {
  RenameMap inner;
  for (auto next = moved_in_.upper_bound({name}); next != moved_in_.end() && is_below(next->first, name);
       ++next)
    inner.moved_in_.emplace(Path(next->first.begin() + 1, next->first.end()), next->second);
  // What left a group is missing from it under whichever name the group has now.
  const Path stored = stored_path(name);
  for (auto path = moved_out_.upper_bound(stored); path != moved_out_.end(); ++path) {
    if (path->size() <= stored.size() || !std::equal(stored.begin(), stored.end(), path->begin())) break;
    inner.moved_out_.emplace(path->begin() + std::ssize(stored), path->end());
  }
  return inner;
}

}  // namespace assay
