#include "rules/glob_set.hpp"

#include <fnmatch.h>

#include "core/golden_names.hpp"

namespace assay {

GlobSet::Cursor::Cursor(std::vector<Entry> entries) {
  std::erase_if(entries, [](const Entry& entry) { return entry.second == Glob::State(); });
  if (entries.empty()) return;
  Numbers covering;
  for (const auto& [glob, state] : entries) {
    if (state.covers) covering.push_back(glob);
  }
  states_ = std::make_shared<States>(States{std::move(entries), std::move(covering)});
}

std::span<const GlobSet::Cursor::Entry> GlobSet::Cursor::entries() const {
  return states_ ? states_->entries : std::span<const Entry>();
}

std::span<const std::size_t> GlobSet::Cursor::covering() const {
  return states_ ? states_->covering : std::span<const std::size_t>();
}

Glob::State GlobSet::Cursor::operator[](std::size_t glob) const {
  const std::span<const Entry> all = entries();
  const auto found = std::ranges::lower_bound(all, glob, {}, &Entry::first);
  return found != all.end() && found->first == glob ? found->second : Glob::State();
}

GlobSet::Numbers GlobSet::add(const std::vector<std::string>& patterns, bool for_attributes) {
  Numbers added;
  for (const std::string& pattern : patterns) {
    const std::size_t number = added.emplace_back(globs_.size());
    const std::span<const std::string> components = globs_.emplace_back(pattern).components();
    if (for_attributes) for_attributes_.push_back(number);
    for (const std::string& component : components.last(std::min<std::size_t>(components.size(), 2))) {
      if (component != "**")
        (Glob::is_plain_name(component) ? by_name_[component] : by_wildcard_[component]).push_back(number);
    }
  }
  return added;
}

GlobSet::Cursor GlobSet::at_root() const {
  std::vector<Cursor::Entry> entries;
  entries.reserve(globs_.size());
  for (const Glob& glob : globs_) entries.emplace_back(entries.size(), glob.at_root());
  return Cursor(std::move(entries));
}

GlobSet::Numbers GlobSet::concerned_with(const Cursor& parent, const Step& step) const {
  Numbers numbers = for_attributes_;
  const auto take = [&](const auto& more) { numbers.insert(numbers.end(), more.begin(), more.end()); };
  take(parent.covering());
  for (const std::string& name : {step.name, std::string(golden::given_name(step.name))}) {
    if (const auto found = by_name_.find(name); found != by_name_.end()) take(found->second);
    for (const auto& [wildcard, globs] : by_wildcard_) {
      if (fnmatch(wildcard.c_str(), name.c_str(), 0) == 0) take(globs);
    }
    if (name == golden::given_name(name)) break;
  }
  std::ranges::sort(numbers);
  numbers.erase(std::unique(numbers.begin(), numbers.end()), numbers.end());
  return numbers;
}

GlobSet::Cursor GlobSet::after(const Cursor& cursor, const Step& step) const {
  std::vector<Cursor::Entry> entries;
  const auto advance = [&](std::size_t glob, Glob::State state) {
    entries.emplace_back(glob, globs_[glob].after(state, step));
  };
  if (globs_.empty()) return {};
  if (!step.has_children && !step.is_file && step.halves.empty()) {
    for (const std::size_t glob : concerned_with(cursor, step)) advance(glob, cursor[glob]);
  } else if (step.is_file || golden::is_step_name(step.name) || step.name.ends_with(golden::kGhostsSuffix)) {
    // Only here can a glob leave its default state.
    entries.reserve(globs_.size());
    auto next = cursor.entries().begin();
    for (std::size_t glob = 0; glob < globs_.size(); ++glob)
      advance(glob, next != cursor.entries().end() && next->first == glob ? next++->second : Glob::State());
  } else {
    for (const auto& [glob, state] : cursor.entries()) advance(glob, state);
  }
  return Cursor(std::move(entries));
}

}  // namespace assay
