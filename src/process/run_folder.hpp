#pragma once

#include <memory>
#include <string>

#include "core/file.hpp"

// A run folder is where the processes of one run leave their results, on a file system that they all share.

namespace assay::capture {

/// Owns a new, hidden run folder. It is new so that no earlier result can be taken for this run's.
class RunFolder {
 public:
  /// Throws if it cannot be made in `parent`.
  explicit RunFolder(const std::string& parent);
  RunFolder(const RunFolder&) = delete;
  RunFolder& operator=(const RunFolder&) = delete;
  ~RunFolder();

  /// Absolute.
  [[nodiscard]] const std::string& path() const { return path_; }

  /// Shows other machines that the folder is in use. Call it every minute or so.
  void keep_alive() const;

 private:
  std::string path_;
  std::shared_ptr<File> lock_;
  /// A forked child must leave its parent's folder alone.
  int owner_;
};

/// Removes the run folders in `parent` whose owners were killed. Returns whether there were any.
bool remove_abandoned_run_folders(const std::string& parent);

/// The name of this machine.
[[nodiscard]] std::string host_name();

}  // namespace assay::capture
