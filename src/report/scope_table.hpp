#pragma once

#include <assay/report.hpp>
#include <bitset>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <unordered_set>
#include <vector>

// Works out each scope's calls and verdict from the entries of a run, as they arrive. Its memory grows with
// the number of names, and not with the number of steps or checks.
namespace assay {

/// "advect#2/flux#3" becomes "advect/flux".
[[nodiscard]] std::string without_repeats(std::string_view path);

/// Whether the entry comes from a check inside a scope.
[[nodiscard]] bool is_in_scope(const ArrayReport& entry);

/// The name that a check has within its scope, without "inputs/" and repeat numbers.
[[nodiscard]] std::string name_in_scope(const Origin& origin);

/// What a failed check says about its kernel. Wrong values in an input show a fault before the kernel, and
/// those in an output or a plain check a fault inside it. An array that only one side has, or that could not
/// be read, shows neither.
enum class FailureKind { Input, Output, Uncompared };
[[nodiscard]] FailureKind failure_kind(const ArrayReport& entry);

/// Whether --resync gives this failed input the golden's values.
[[nodiscard]] bool is_overwritten(const ArrayReport& entry);

/// Whether rounding was found to be the cause of this failure, which then shows no fault.
[[nodiscard]] bool is_rounding_alone(const ArrayReport& entry);

/// The first failure of one kind in a scope, and what led up to it. One that is only rounding, or only
/// ghosts without a cause, gives way to a later one that is not, so that it cannot hide a fault.
struct ScopeFailure {
  FailureKind kind = FailureKind::Output;
  ArrayReport entry;
  /// The entry's position in the report, from 0.
  std::uint64_t number = 0;
  /// The scope of the latest check before this call. Empty if there was none.
  std::string previous_scope;
  /// The scope in which an array of this name was last checked. Empty if that is not known.
  std::string last_checked_in;
  /// A failed input of the same call that Assay could not overwrite. Empty if there was none.
  std::string unwritten_input;
  /// An input of the same call whose ghosts failed, likewise. Those beyond its halo were not overwritten.
  std::string input_with_wrong_ghosts;
};

/// One scope's row of the table.
struct ScopeRow {
  ScopeReport report;
  /// Whether it has checks of its own, and not just other scopes inside it.
  bool has_checks = false;
  bool has_nonfinite = false;
  /// Whether the largest error is a fingerprint's estimate of the relative L2 error.
  bool is_estimated = false;
  /// Whether its own code has given a wrong input to a scope that it calls.
  bool gives_wrong_input = false;
  /// How many callers lie above it, as far as they are known.
  std::size_t depth = 0;
  /// At most one of each kind, in the order that they came.
  std::vector<ScopeFailure> first_failures;

  /// Null if there is none of that kind.
  [[nodiscard]] const ScopeFailure* first_failure(FailureKind kind) const;
};

class ScopeTable {
 public:
  /// Takes every entry of the report, in order. The entries of one step must come together.
  void add(const ArrayReport& entry);

  /// In the order of their first calls.
  [[nodiscard]] const std::vector<ScopeRow>& rows() const { return rows_; }
  [[nodiscard]] std::vector<ScopeReport> reports() const;
  /// The position in `rows` of the latest entry that was in a scope.
  [[nodiscard]] std::size_t latest_row() const { return call_.row; }
  /// Whether any check was an input or an output, which --resync could overwrite.
  [[nodiscard]] bool has_inputs_or_outputs() const { return has_inputs_or_outputs_; }

 private:
  static constexpr std::size_t kCallsInBlock = 256;

  /// Calls of one scope in the current step, whose paths differ only in their largest repeat number. A bit
  /// for each keeps a million calls in one step small.
  struct CallBlock {
    std::bitset<kCallsInBlock> seen;
    std::bitset<kCallsInBlock> failed;
  };

  struct Call {
    std::string path;
    std::size_t row = 0;
    CallBlock* block = nullptr;
    std::size_t bit = 0;
  };

  [[nodiscard]] Call count_call(std::string_view path);
  void enter_call(const Origin& origin);
  void note_caller(const ArrayReport& entry, const Origin& origin);
  void add_failure(const ArrayReport& entry, const Origin& origin, std::uint64_t number);
  void note_checked(const Origin& origin);

  std::vector<ScopeRow> rows_;
  std::unordered_map<std::string, std::size_t> row_by_name_;
  /// The row, the role and the name of each array that failed.
  std::unordered_set<std::string> failed_names_;
  std::uint64_t entries_ = 0;
  bool has_inputs_or_outputs_ = false;

  std::optional<std::int64_t> step_;
  std::unordered_map<std::string, CallBlock> calls_in_step_;
  /// The call of the latest entry.
  Call call_;
  std::string unwritten_input_;
  std::string input_with_wrong_ghosts_;
  /// The rows of the latest check that ran, and of the latest before the current call.
  std::optional<std::size_t> last_run_row_;
  std::optional<std::size_t> previous_row_;
  std::unordered_map<std::string, std::size_t> last_row_by_array_;
};

/// What `Report::scopes` holds for these entries.
[[nodiscard]] std::vector<ScopeReport> scopes_of(const std::vector<ArrayReport>& entries);

}  // namespace assay
