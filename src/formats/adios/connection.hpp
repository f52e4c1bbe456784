#pragma once

#include <mutex>

#include "formats/adios/protocol.hpp"

// Starting the process that runs ADIOS2, and asking it for data. protocol.hpp says why it is a process.

namespace assay::adios {

/// A reader process for one file. Any thread may ask it. Errors name the file.
class Connection {
 public:
  /// `engine` is "BP3", "BP4" or "BP5".
  Connection(std::string engine, std::string path);
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;
  ~Connection() { stop(); }

  [[nodiscard]] const std::string& path() const { return path_; }
  [[nodiscard]] const Contents& contents() const { return contents_; }
  /// A reader ends when it fails, and the next request starts another. After a few, all fail alike.
  void ask(const Request& request, std::string& answer);

 private:
  /// Returns its first answer.
  std::string start();
  void receive(std::string& answer);
  /// Returns its wait status.
  int stop();

  std::string engine_;
  std::string path_;
  std::mutex mutex_;
  int socket_ = -1;
  pid_t process_ = 0;
  int failures_ = 0;
  std::exception_ptr last_failure_;
  Contents contents_;
};

}  // namespace assay::adios
