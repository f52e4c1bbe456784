#pragma once

#include <CLI/App.hpp>
#include <string>
#include <vector>

#include "flags/flags.hpp"
#include "run_verdict.hpp"

// What `assay record`, `verify` and `replay` share: running a command with checks on, and keeping its arrays.

namespace assay::cli {

struct RunArguments {
  std::string golden;
  RunFlags flags;
  const CLI::App* app = nullptr;
};

void add_run_arguments(CLI::App& app, RunArguments& arguments);

/// One run of the user's command.
struct RunRequest {
  const RunArguments& arguments;
  const std::vector<std::string>& command;
  /// As ASSAY_MODE.
  std::string mode;
  /// The golden or candidate that the run's arrays become if it succeeds. May be empty.
  std::string output;
  bool output_to_errors = false;
  EntryVisitor on_entry = [](const ArrayReport& /*entry*/) {};
};

/// The outcome's count of arrays is 0 unless the output was replaced. What goes wrong is in its report.
[[nodiscard]] capture::Outcome supervise(const RunRequest& request);

/// Prints a line that says that a file was replaced. A full disk or a closed pipe cannot undo that, and so
/// must not change the exit status.
void announce(const std::string& line);

}  // namespace assay::cli
