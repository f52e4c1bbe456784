#pragma once

#include <string>
#include <vector>

namespace assay::cli {

struct Ending {
  int status = 0;
  /// Not 0 if a signal ended it.
  int signal = 0;

  [[nodiscard]] bool is_success() const { return status == 0 && signal == 0; }
  /// Such as "the program exited with status 3".
  [[nodiscard]] std::string text() const;
};

/// Runs a command as it is given, through no shell, and waits for it. Requests to stop are passed on to it.
/// With `output_to_errors`, its standard output goes to standard error.
[[nodiscard]] Ending run_child(std::vector<std::string> command, bool output_to_errors);

}  // namespace assay::cli
