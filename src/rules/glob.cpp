#include "rules/glob.hpp"

#include <fnmatch.h>

#include <algorithm>
#include <charconv>

#include "core/fail.hpp"
#include "core/golden_names.hpp"
#include "core/text.hpp"

namespace assay {
namespace {

constexpr std::size_t kMaxComponents = 60;

/// Turns \x80 to \xff into those bytes, which a rules file cannot hold where they are not UTF-8.
std::string with_bytes(std::string_view pattern) {
  std::string result;
  while (!pattern.empty()) {
    const std::string_view escape = pattern.substr(0, 4);
    unsigned byte = 0;
    if (escape.starts_with("\\x"))
      std::from_chars(escape.data() + 2, escape.data() + escape.size(), byte, 16);
    const std::string_view taken = byte >= 0x80 ? escape : pattern.substr(0, pattern[0] == '\\' ? 2 : 1);
    result += byte >= 0x80 ? std::string(1, static_cast<char>(byte)) : std::string(taken);
    pattern.remove_prefix(taken.size());
  }
  return result;
}

bool is_literal(std::string_view component) {
  for (std::size_t i = 0; i < component.size(); i += component[i] == '\\' ? 2U : 1U) {
    if (std::string_view("*?[").find(component[i]) != std::string_view::npos) return false;
  }
  return true;
}

std::size_t first_special(const std::string& component) {
  const auto is_special = [](char letter) {
    return letter == '*' || letter == '?' || letter == '[' || letter == '\\';
  };
  return static_cast<std::size_t>(std::ranges::find_if(component, is_special) - component.begin());
}

bool matches(const std::string& component, const std::string& name) {
  const std::size_t wild = first_special(component);
  if (wild == component.size()) return component == name;
  const std::string_view start = std::string_view(component).substr(0, wild);
  if (!name.starts_with(start)) return false;
  return (wild + 1 == component.size() && component.back() == '*') ||
         fnmatch(component.c_str(), name.c_str(), 0) == 0;
}

bool matches(const std::string& component, const Step& step) {
  return matches(component, step.name) ||
         (!step.halves.empty() && matches(component, step.halves[0]) && matches(component, step.halves[1])) ||
         ((step.in_golden || step.is_scope) &&
          matches(component, std::string(golden::given_name(step.name))));
}

}  // namespace

Glob::Glob(std::string pattern)
    : pattern_(std::move(pattern)), components_(path_components(with_bytes(pattern_))) {
  if (pattern_.empty()) fail("a glob cannot be empty");
  if (pattern_.starts_with('!'))
    fail(R"(the glob "{}" cannot be negated: use a rule with ignore = false, or \! for the character)",
         pattern_);
  if (components_.size() > kMaxComponents)
    fail("a glob has {} components, and the limit is {}", components_.size(), kMaxComponents);
  only_with_children_ = pattern_.ends_with('/');
  names_a_file_ = pattern_.find(":/") != std::string::npos;
  const bool anchored = pattern_.find('/') < pattern_.size() - 1 || components_.empty() || names_a_file_;
  is_relative_path_ = anchored && !components_.empty() && !pattern_.starts_with('/') && !names_a_file_;
  starts_with_literal_ = is_relative_path_ && is_literal(components_[0]);
  if (!components_.empty() && components_.back() == "**") components_.emplace_back("*");
  if (!anchored) components_.insert(components_.begin(), "**");
}

bool Glob::is_plain_name(const std::string& component) {
  return first_special(component) == component.size();
}

Glob::State Glob::at_root() const {
  // The root's name is empty, so "*" covers it: that is how a rule reaches a lone array.
  const bool everything = components_.empty() || pattern_ == "*" || pattern_ == "**";
  return {skipping_wildcards(1), everything};
}

Glob::State Glob::after(State state, const Step& step) const {
  // An array's ghosts are a group, but they must be picked exactly when their array is.
  if (state.among_ghosts) return {.covers = state.covers, .among_ghosts = true};
  if (step.in_golden && step.has_children && step.name.ends_with(golden::kGhostsSuffix)) {
    State as_array = after(state, {.name = step.name, .in_golden = true});
    as_array.among_ghosts = true;
    return as_array;
  }
  const bool starts_at_scope = state.at_step && step.is_scope && starts_with_literal_;
  State next{.positions = advanced(state.positions | (starts_at_scope ? 1 : 0), step),
             .at_step = step.has_children && is_relative_path_ && golden::is_step_name(step.name)};
  if (step.is_file && !names_a_file_) next.positions = skipping_wildcards(next.positions | 1);
  next.covers = state.covers || ends_at(next);
  if (step.in_golden)
    next.positions_from_step =
        next.at_step ? skipping_wildcards(1) : advanced(state.positions_from_step, step);
  return next;
}

std::uint64_t Glob::advanced(std::uint64_t from, const Step& step) const {
  std::uint64_t positions = 0;
  for (std::size_t i = 0; i < components_.size(); ++i) {
    if ((from >> i & 1) == 0) continue;
    const std::string& component = components_[i];
    if (component == "**") {
      positions |= std::uint64_t{1} << i;
      continue;
    }
    const bool is_folder_or_group = step.has_children && !step.is_file;
    const bool may_end_here = i + 1 < components_.size() || !only_with_children_ || is_folder_or_group;
    const bool as_file = step.is_file && component.ends_with(':') && matches(component, step.name + ":");
    if (as_file || (may_end_here && matches(component, step))) positions |= std::uint64_t{2} << i;
  }
  return skipping_wildcards(positions);
}

bool Glob::may_match_below(State state) const {
  if (state.among_ghosts) return false;
  if (state.at_step && starts_with_literal_) return true;
  return (state.positions & ((std::uint64_t{1} << components_.size()) - 1)) != 0;
}

bool Glob::may_reach_members(State array) const {
  const std::size_t count = components_.size();
  if (count == 0 || only_with_children_ || (array.positions >> (count - 1) & 1) == 0) return false;
  // A bare name is for arrays, and so are patterns such as "*/*", which name nothing.
  const std::string_view before = count > 1 ? components_[count - 2] : std::string_view("*");
  return before != "**" && (before != "*" || components_.back() != "*");
}

Glob::State Glob::at_member(State array, const std::string& member) const {
  State state{.covers = array.covers};
  for (std::size_t end = 0; may_reach_members(array) && end != std::string::npos;) {
    end = member.find('.', end + 1);
    if (!matches(components_.back(), member.substr(0, end))) continue;
    state = {.positions = std::uint64_t{1} << components_.size(), .covers = true};
  }
  return state;
}

std::uint64_t Glob::skipping_wildcards(std::uint64_t positions) const {
  for (std::size_t i = 0; i < components_.size(); ++i) {
    if ((positions >> i & 1) != 0 && components_[i] == "**") positions |= std::uint64_t{2} << i;
  }
  return positions;
}

}  // namespace assay
