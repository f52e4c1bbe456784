#include "verify/replay.hpp"

#include <fmt/ranges.h>

#include <set>

#include "core/fail.hpp"
#include "core/golden_names.hpp"
#include "core/text.hpp"

namespace assay::capture {

bool Replay::next(const std::string& scope) {
  current_.reset();
  const auto [found, is_first] = cursors_.try_emplace(scope);
  Cursor& cursor = found->second;
  const std::vector<StepNumber>& steps = golden_.steps();
  for (; cursor.step < steps.size(); cursor = {cursor.step + 1, 0}) {
    if (!selection_.selects(steps[cursor.step])) continue;
    const std::shared_ptr<const RecordedStep> step = golden_.load(steps[cursor.step]);
    while (cursor.call < step->calls.size()) {
      const std::string& path = step->calls[cursor.call++].path;
      if (golden::without_repeats(path) != scope) continue;
      current_ = {step, path};
      return true;
    }
  }
  if (is_first) refuse(scope);
  return false;
}

void Replay::refuse(const std::string& scope) const {
  constexpr std::size_t kMostListed = 20;
  std::set<std::string> names;
  golden_.for_each_step(std::nullopt, std::nullopt, [&](const RecordedStep& step) {
    for (const RecordedCall& call : step.calls) names.insert(golden::without_repeats(call.path));
    return !names.contains(scope);
  });
  if (names.contains(scope)) fail("--steps selects no call of the scope {}", printable(scope));
  std::vector<std::string> listed;
  for (const std::string& name : names) {
    if (listed.size() < kMostListed) listed.push_back(printable(name));
  }
  fail_in(golden_.path(), "has no scope \"{}\" to replay; it has {}{}{}", printable(scope),
          names.empty() ? "none" : "", fmt::join(listed, ", "),
          names.size() > kMostListed ? " and more, which `assay ls` shows" : "");
}

bool Replay::loads(const CheckKey& key) const {
  return current_ && key.role == CheckRole::Input && key.scope == current_->path;
}

/// A port may fuse an inner kernel with the outer one, and then opens no scope for it.
bool Replay::is_owed(const CheckKey& key, const CallsByScope& entered) const {
  return current_ && key.role == CheckRole::Output &&
         (key.scope == current_->path ||
          (lies_in(key.scope, current_->path) && find_call(entered, key.scope) != nullptr));
}

std::vector<CheckKey> Replay::omitted(const StepChecks& checks, Selection& selection) const {
  std::vector<CheckKey> keys;
  if (!current_) return keys;
  std::set<std::string> made;
  for (const Metadata& array : checks.arrays) {
    if (array.use != Metadata::Use::Loaded || array.is_sound()) made.insert(array.key.path());
  }
  for (const CheckKey& key : current_->step->checks) {
    if (key.scope == current_->path && key.role != CheckRole::Output && !made.contains(key.path()) &&
        selection.policy(key, {}, /*side=*/0))
      keys.push_back(key);
  }
  return keys;
}

void blame_omitted_input(const std::string& input, ArrayReport& entry) {
  entry.origin.value().omitted_input = input;
  for (Finding& finding : entry.findings) {
    finding.cause.reset();
    finding.next_step.clear();
    finding.rule.clear();
  }
  entry.hints = {fmt::format("the driver did not load all of the input {}; do that first", printable(input))};
}

void Replay::for_each_untaken(
    const std::function<void(const RecordedStep&, const std::vector<std::string>&)>& visit) const {
  for (const auto& entry : cursors_) {
    const Cursor& cursor = entry.second;
    if (cursor.step == golden_.steps().size()) continue;
    const StepNumber first = golden_.steps()[cursor.step];
    golden_.for_each_step(first, std::nullopt, [&](const RecordedStep& step) {
      std::vector<std::string> paths;
      for (const RecordedCall& call : std::span(step.calls).subspan(step.number == first ? cursor.call : 0)) {
        if (golden::without_repeats(call.path) == entry.first) paths.push_back(call.path);
      }
      if (!paths.empty() && selection_.selects(step.number)) visit(step, paths);
      return true;
    });
  }
}

ArrayInfo Replay::recorded_info(const std::string& path) const {
  if (const std::string scope = current_ ? golden::without_repeats(current_->path) : "";
      current_ && lies_in(path, scope)) {
    const std::string in_call = path_of(current_->step->number, current_->path + path.substr(scope.size()));
    const RecordedArray* array = current_->step->find(in_call);
    if (array == nullptr)
      fail_in(golden_.path(), "has no array {}; `assay ls` lists them", printable(in_call));
    return array->info();
  }
  std::optional<ArrayInfo> first;
  golden_.for_each_step(std::nullopt, std::nullopt, [&](const RecordedStep& step) {
    for (const CheckKey& key : step.checks) {
      if (first || !selection_.selects(step.number)) break;
      if (joined(golden::without_repeats(key.scope), key.name_in_scope()) == path)
        first = step.find(key.path())->info();
    }
    return !first;
  });
  if (!first)
    fail_in(golden_.path(), "has no array {} in the selected steps; `assay ls` lists them", printable(path));
  return *std::move(first);
}

}  // namespace assay::capture
