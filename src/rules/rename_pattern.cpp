#include "rules/rename_pattern.hpp"

#include <fnmatch.h>

#include "core/fail.hpp"
#include "core/text.hpp"

namespace assay {
namespace {

/// The wildcard or the one character that a pattern starts with: "*", "?", "[0-9]", "\*" or "a".
std::string_view first_item(std::string_view pattern) {
  if (pattern[0] == '\\') return pattern.substr(0, 2);
  const std::size_t end = pattern[0] == '[' ? pattern.find(']', 2) : std::string_view::npos;
  return pattern.substr(0, end == std::string_view::npos ? 1 : end + 1);
}

bool is_wildcard(std::string_view item) {
  return item == "*" || item == "?" || (item[0] == '[' && item.size() > 1);
}

template <class Visit>
void for_each_item(std::string_view pattern, Visit visit) {
  for (; !pattern.empty(); pattern.remove_prefix(first_item(pattern).size())) visit(first_item(pattern));
}

std::vector<std::string_view> wildcards_in(const std::vector<std::string>& path) {
  std::vector<std::string_view> wildcards;
  for (const std::string& name : path) {
    for_each_item(name, [&](std::string_view item) {
      if (is_wildcard(item)) wildcards.push_back(item);
    });
  }
  return wildcards;
}

/// The name must match the pattern. Each star takes as little as lets the rest match.
void capture(std::string_view pattern, std::string_view name, std::vector<std::string>& captures) {
  while (!pattern.empty()) {
    const std::string_view item = first_item(pattern);
    pattern.remove_prefix(item.size());
    std::size_t length = item == "*" ? 0 : 1;
    while (item == "*" && length < name.size() &&
           fnmatch(std::string(pattern).c_str(), std::string(name.substr(length)).c_str(), 0) != 0)
      ++length;
    if (is_wildcard(item)) captures.emplace_back(name.substr(0, length));
    name.remove_prefix(std::min(length, name.size()));
  }
}

std::vector<std::string> filled(const std::vector<std::string>& patterns,
                                const std::vector<std::string>& captures) {
  std::vector<std::string> path;
  auto next = captures.begin();
  for (const std::string& pattern : patterns) {
    std::string& name = path.emplace_back();
    for_each_item(pattern, [&](std::string_view item) {
      name += is_wildcard(item) ? *next++ : item.substr(item.size() - 1);
    });
  }
  return path;
}

}  // namespace

RenamePattern::RenamePattern(const std::string& match, const std::string& rename) {
  const std::size_t colon = match.rfind(":/");
  const bool is_whole_path = rename.starts_with('/');
  std::vector<std::string> path =
      path_components(is_whole_path && colon != std::string::npos ? match.substr(colon + 1) : match);
  if (!is_whole_path && !path.empty()) path.erase(path.begin(), path.end() - 1);
  if (path.empty())
    fail("for this rename, \"{}\" must {}", match, is_whole_path ? "be a path" : "end in a name");
  patterns_ = {std::move(path), path_components(rename)};
  const std::vector<std::string_view> wildcards = wildcards_in(patterns_.in_reference);
  has_wildcards_ = !wildcards.empty();
  if (!has_wildcards_) patterns_.in_reference = filled(patterns_.in_reference, {});
  if (has_wildcards_ && rename.find("**") != std::string::npos) fail("a rename cannot have **");
  if (has_wildcards_ && wildcards != wildcards_in(patterns_.in_candidate)) {
    fail(R"("{}" must have the same wildcards as the {} of "{}", in the same order)", rename,
         is_whole_path ? "path" : "last name", match);
  }
}

std::vector<Rename> RenamePattern::find_in(Source& group) const {
  if (!has_wildcards_) return {patterns_};
  std::vector<Rename> found;
  search(group, {}, {}, found);
  return found;
}

void RenamePattern::search(Source& group, const std::vector<std::string>& path, const Captures& captures,
                           std::vector<Rename>& found) const {
  const std::string& pattern = patterns_.in_candidate[path.size()];
  for (const std::string& name : group.child_names()) {
    if (fnmatch(pattern.c_str(), name.c_str(), 0) != 0) continue;
    std::vector<std::string> longer = path;
    longer.push_back(name);
    Captures more = captures;
    capture(pattern, name, more);
    if (longer.size() == patterns_.in_candidate.size()) {
      found.push_back({filled(patterns_.in_reference, more), std::move(longer)});
    } else if (const std::unique_ptr<Source> child = group.child(name); child && child->has_children()) {
      search(*child, longer, more, found);
    }
  }
}

}  // namespace assay
