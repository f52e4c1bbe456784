#pragma once

// Steps through the recorded calls of a scope for a driver, and knows which calls and outputs it still owes.

#include <assay/report.hpp>
#include <map>
#include <optional>

#include "checks/selection.hpp"
#include "checks/step_checks.hpp"
#include "golden/golden.hpp"

namespace assay::capture {

class Replay {
 public:
  /// One recorded call.
  struct Call {
    std::shared_ptr<const RecordedStep> step;
    /// Within the step, such as "advect#2/flux".
    std::string path;
  };

  /// Both arguments must outlive it.
  Replay(Golden& golden, const Selection& selection) : golden_(golden), selection_(selection) {}

  /// Collective. Moves to the scope's next call within --steps, and says whether there is one. Throws if the
  /// scope has none at all.
  bool next(const std::string& scope);
  /// Unset before the first call and after the last.
  [[nodiscard]] const std::optional<Call>& current() const { return current_; }
  [[nodiscard]] bool has_started() const { return !cursors_.empty(); }
  /// Whether it is an input of the current call itself.
  [[nodiscard]] bool loads(const CheckKey& key) const;
  /// Whether the driver owes this check for the current call, given the scopes that it has entered.
  [[nodiscard]] bool is_owed(const CheckKey& key, const CallsByScope& entered) const;
  /// The selected inputs and plain checks of the current call that the driver has left out, wholly or in
  /// part.
  [[nodiscard]] std::vector<CheckKey> omitted(const StepChecks& checks, Selection& selection) const;
  /// Visits each step with calls that the driver has not taken, and their paths. It involves no other rank.
  void for_each_untaken(
      const std::function<void(const RecordedStep&, const std::vector<std::string>&)>& visit) const;

  /// `path` is within a step, and has no repeat numbers in its scopes. The array is that of the current call,
  /// or else of the first. It involves no other rank, and throws if there is no such array.
  [[nodiscard]] ArrayInfo recorded_info(const std::string& path) const;

 private:
  /// The next call to look at.
  struct Cursor {
    std::size_t step = 0;
    std::size_t call = 0;
  };

  [[noreturn]] void refuse(const std::string& scope) const;

  Golden& golden_;
  const Selection& selection_;
  /// By the scope's path without repeat numbers.
  std::map<std::string, Cursor> cursors_;
  std::optional<Call> current_;
};

/// For a failure in a call whose `input` was not loaded. The kernel ran on other values, so nothing is proved
/// of it.
void blame_omitted_input(const std::string& input, ArrayReport& entry);

}  // namespace assay::capture
