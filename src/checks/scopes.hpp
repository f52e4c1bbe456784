#pragma once

// The scopes that a process has open, and the calls that it has made. Entering a scope involves no other
// rank: the ranks agree on a call's name because they count alike, which is checked at the end of the step.

#include <assay/check.hpp>
#include <map>
#include <string>
#include <vector>

#include "golden/recorded_step.hpp"

namespace assay::capture {

/// The calls of one scope within one call of its parent, or within the step.
struct ScopeCalls {
  std::uint64_t count = 0;
  SourceLine source;
  /// The lowest rank that entered it.
  unsigned rank = 0;
};

/// By the path of the first call, such as "advect#2/flux".
using CallsByScope = std::map<std::string, ScopeCalls, std::less<>>;

/// Null unless some rank made the call at `path`.
[[nodiscard]] const ScopeCalls* find_call(const CallsByScope& calls, std::string_view path);

/// For kernels that call each other but are each known by a name of their own, as a model's modules are. Such
/// a scope ends before it calls another, and is entered again for its outputs.
struct ScopeLinks {
  /// The scope that made this call, by its path. Empty if there is none.
  std::string caller = {};
  /// The path of an earlier call to go on with. Empty for a new call.
  std::string resumes = {};
};

class Scopes {
 public:
  explicit Scopes(unsigned rank) : rank_(rank) {}

  /// What goes wrong in these two is kept for `error`.
  void begin(const CheckName& name, const ScopeLinks& links = {});
  void end();
  /// The innermost call, or nothing.
  [[nodiscard]] const std::string& current() const;
  /// Of the innermost call.
  [[nodiscard]] std::string caller() const { return open_.empty() ? "" : open_.back().caller; }
  [[nodiscard]] const CallsByScope& calls() const { return calls_; }

  /// In a replay: the scope that the driver opens next under this name is that recorded call. `step` is
  /// null after the last call.
  void expect_call(std::string path, std::shared_ptr<const RecordedStep> step);
  /// `action` is what the program does now, which it must not do inside a scope.
  void require_none_open(std::string_view action);
  /// Empty if scopes have been used rightly.
  [[nodiscard]] const std::string& error() const { return error_; }
  /// Calls are counted from 1 again.
  void clear_calls() { calls_.clear(); }

 private:
  struct OpenScope {
    std::string path;
    /// The names of this scope and those around it, as the program gave them.
    std::string given;
    SourceLine source;
    std::string caller;
  };

  /// How often the recorded run had entered a scope before the call that is replayed.
  [[nodiscard]] std::uint64_t calls_before_replayed(const std::string& first) const;
  void note_error(const SourceLine& source, std::string_view cause);
  /// Empty unless the scope is the replayed call, or one around it.
  [[nodiscard]] std::string replayed_path(const OpenScope& scope);

  unsigned rank_;
  std::vector<OpenScope> open_;
  CallsByScope calls_;
  std::string expected_call_;
  std::shared_ptr<const RecordedStep> replayed_step_;
  bool has_entered_expected_ = false;
  std::string error_;
};

/// Why Assay could not tell a check or a scope of this name from its own, or nothing. The name has no slash
/// at either end. `scope` is the call around it.
[[nodiscard]] std::string fault_in_name(const std::string& name, const std::string& scope);

}  // namespace assay::capture
