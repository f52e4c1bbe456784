#pragma once

#include <functional>
#include <string>
#include <vector>

// Running the user's command, so that nothing of it outlives a killed `assay`.

namespace assay::cli {

/// How the command ended.
struct Ending {
  int status = 0;
  /// Not 0 if a signal ended it.
  int signal = 0;
  int process = 0;

  [[nodiscard]] bool is_success() const { return status == 0 && signal == 0; }
  /// Such as "the program exited with status 3".
  [[nodiscard]] std::string text() const;
};

/// Runs a command as it is given, through no shell, and waits for it and for any program with checks that it
/// left in the background. Requests to stop are passed on to it, and stay blocked afterwards, so that the
/// caller can finish its report. With `output_to_errors`, its standard output goes to standard error.
/// `each_minute` is called while it runs.
[[nodiscard]] Ending run_child(std::vector<std::string> command, bool output_to_errors,
                               const std::function<void()>& each_minute);

}  // namespace assay::cli
