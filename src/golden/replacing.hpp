#pragma once

#include <string>

// Guards that keep a golden from being lost, and from changing under a run that reads it.

namespace assay::capture {

/// Where `verify --keep` leaves its arrays: "run.h5" becomes "run.candidate.h5".
[[nodiscard]] std::string candidate_path(const std::string& golden);

/// Throws unless `path` is free, is empty, or is shown to be a golden (or a fingerprint, for one) that no run
/// is being verified against.
void check_replaceable(const std::string& path, bool is_fingerprint = false);

/// Removes an earlier candidate, lest it be taken for that of a run which fails. Throws if it is another
/// file.
void remove_candidate(const std::string& path);

/// Marks a file as in use by a verification, where the file system has locks, and notices if it changes.
class WatchedFile {
 public:
  /// A file that cannot be opened is left for its reader to report.
  explicit WatchedFile(std::string path);
  WatchedFile(const WatchedFile&) = delete;
  WatchedFile& operator=(const WatchedFile&) = delete;
  ~WatchedFile();

  /// Throws if it has been written, replaced or removed since.
  void check_unchanged() const;

 private:
  std::string path_;
  int descriptor_;
  std::string stamp_;
};

}  // namespace assay::capture
