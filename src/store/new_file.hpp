#pragma once

#include <memory>
#include <string>

#include "core/fail.hpp"
#include "core/file.hpp"

namespace assay {

/// Another process is creating a file of that name.
class FileInUse : public FileError {
 public:
  explicit FileInUse(const std::string& path) : FileError(path, "another process is creating it") {}
};

/// A file that is written under another name beside its own, and takes its own only once it is whole.
/// What a killed writer leaves behind is cleared by the next one.
class NewFile {
 public:
  static constexpr const char* kPartialSuffix = ".assay-partial";
  static constexpr const char* kLockSuffix = ".assay-lock";

  /// Throws if `path` cannot be replaced, or another process is writing it. Links to it are followed.
  explicit NewFile(const std::string& path);
  NewFile(const NewFile&) = delete;
  NewFile& operator=(const NewFile&) = delete;
  /// Removes the file, unless it was published.
  ~NewFile();

  /// Absolute. Nothing is there at first.
  [[nodiscard]] const std::string& partial_path() const { return partial_path_; }

  /// With `sync`, waits until the name is on disk.
  void publish(bool sync);

 private:
  std::string name_;
  std::string final_path_;
  std::string partial_path_;
  std::string lock_path_;
  std::unique_ptr<File> lock_;
  /// A forked child must leave its parent's files alone.
  int owner_;
};

}  // namespace assay
