#pragma once

#include <string>
#include <vector>

// A last resort for a process that cannot write to the run folder: a socket that needs no file, and that
// reaches the `assay` command from anywhere on its own machine.

namespace assay::capture {

/// The command's end.
class ErrorSocket {
 public:
  explicit ErrorSocket(const std::string& run_folder);
  ErrorSocket(const ErrorSocket&) = delete;
  ErrorSocket& operator=(const ErrorSocket&) = delete;
  ~ErrorSocket();

  /// What has been sent so far. A full queue drops later errors, and so is never empty if there was one.
  [[nodiscard]] std::vector<std::string> take_errors() const;

 private:
  int descriptor_;
};

/// Does nothing if the command is on another machine.
void send_to_error_socket(const std::string& run_folder, const std::string& cause);

}  // namespace assay::capture
