#include "checks/scopes.hpp"

#include <algorithm>

#include <utility>

#include "core/golden_names.hpp"
#include "core/text.hpp"
#include "store/names.hpp"

namespace assay::capture {

const ScopeCalls* find_call(const CallsByScope& calls, std::string_view path) {
  const auto [first, repeat] = split_repeat(path);
  const auto found = calls.find(first);
  return found != calls.end() && repeat <= found->second.count ? &found->second : nullptr;
}

std::string fault_in_name(const std::string& name, const std::string& scope) {
  if (golden::given_name(name) != name)
    return "a name cannot end in #mask, or in # and a number: Assay adds those";
  if (scope.empty()) return "";
  if (lies_in(name, golden::kInputsGroup))
    return R"(inside a scope, the name "inputs" is kept for its inputs)";
  return name.find('\n') != std::string::npos ? "inside a scope, a name cannot have a line end" : "";
}

void Scopes::begin(const CheckName& name, const ScopeLinks& links) {
  const std::string own = path_from("/", std::string(name.text())).substr(1);
  OpenScope scope{.given = joined(open_.empty() ? "" : open_.back().given, own),
                  .source = {name.file() != nullptr ? name.file() : "", name.line()},
                  .caller = golden::without_repeats(links.caller)};
  if (own.empty() || own.find('\0') != std::string::npos) {
    note_error(scope.source, "a scope needs a name, without null characters");
  } else if (const std::string fault = fault_in_name(own, current()); !fault.empty()) {
    note_error(scope.source, fmt::format("the scope {}: {}", printable(own), fault));
  } else if (golden::without_repeats(own) != own) {
    note_error(scope.source,
               fmt::format("the scope {}: no part of its name can end in # and a number", printable(own)));
  }

  if (!links.resumes.empty() && find_call(calls_, links.resumes) == nullptr)
    note_error(scope.source,
               fmt::format("a step began during the call of {}, which must end first", printable(own)));
  scope.path = links.resumes.empty() ? replayed_path(scope) : links.resumes;
  const auto [replayed, repeat] = split_repeat(scope.path);
  const std::string first = scope.path.empty() ? joined(current(), own) : std::string(replayed);
  ScopeCalls& calls = calls_.try_emplace(first, ScopeCalls{0, scope.source, rank_}).first->second;
  if (scope.path.empty()) {
    if (has_entered_expected_ && !links.caller.empty())
      calls.count = std::max(calls.count, calls_before_replayed(first));
    scope.path = with_repeat(first, ++calls.count);
  } else {
    calls.count = std::max(calls.count, repeat);
  }
  open_.push_back(std::move(scope));
}

/// A driver may open only the kernel's own scope, or also those that were around it.
std::string Scopes::replayed_path(const OpenScope& scope) {
  if (expected_call_.empty() || lies_in(current(), expected_call_)) return "";
  const std::string expected = golden::without_repeats(expected_call_);
  if (expected == scope.given || expected.ends_with('/' + scope.given)) {
    if (std::exchange(has_entered_expected_, true))
      note_error(scope.source,
                 fmt::format("the driver enters {} twice after one replay_next", printable(expected)));
    return expected_call_;
  }
  if (!lies_in(expected, scope.given)) return "";
  std::size_t end = expected_call_.find('/');
  for (auto slashes = std::ranges::count(scope.given, '/'); slashes > 0; --slashes)
    end = expected_call_.find('/', end + 1);
  return expected_call_.substr(0, end);
}

void Scopes::end() {
  if (open_.empty()) return note_error({}, "a scope is ended that was never begun");
  open_.pop_back();
}

const std::string& Scopes::current() const {
  static const std::string none;
  return open_.empty() ? none : open_.back().path;
}

std::uint64_t Scopes::calls_before_replayed(const std::string& first) const {
  std::uint64_t count = 0;
  for (const RecordedCall& call : replayed_step_->calls) {
    if (call.path == expected_call_) break;
    if (split_repeat(call.path).first == first) ++count;
  }
  return count;
}

void Scopes::expect_call(std::string path, std::shared_ptr<const RecordedStep> step) {
  replayed_step_ = std::move(step);
  expected_call_ = std::move(path);
  has_entered_expected_ = false;
}

void Scopes::require_none_open(std::string_view action) {
  if (open_.empty()) return;
  note_error(open_.back().source, fmt::format("the program {} inside the scope {}, which must end first",
                                              action, printable(open_.back().given)));
}

void Scopes::note_error(const SourceLine& source, std::string_view cause) {
  if (error_.empty())
    error_ = source.file.empty() ? std::string(cause) : fmt::format("{} ({})", cause, source.text());
}

}  // namespace assay::capture
