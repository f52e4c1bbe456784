#pragma once

#include <functional>
#include <memory>
#include <string>

#include "core/file.hpp"

// Replacing a file atomically, so that a reader or a crash never meets a half-written one.

namespace assay {

/// A file that is written under another name beside its own, and takes its own only once it is whole.
/// What a killed writer leaves behind is cleared by the next one.
class NewFile {
 public:
  static constexpr const char* kPartialSuffix = ".assay-partial";
  static constexpr const char* kLockSuffix = ".assay-lock";

  /// Throws if `path` cannot be replaced, or another process is writing it. Links to it are followed.
  /// Errors call it `name`.
  NewFile(const std::string& path, std::string name);
  NewFile(const NewFile&) = delete;
  NewFile& operator=(const NewFile&) = delete;
  /// Removes the file, unless it was published.
  ~NewFile();

  /// Clears what a writer of `path` left behind, if its lock shows that it was killed.
  static void remove_if_abandoned(const std::string& path);

  /// Absolute. Nothing is there at first.
  [[nodiscard]] const std::string& partial_path() const { return partial_path_; }

  /// Whether another process has tried to create it meanwhile.
  [[nodiscard]] bool is_contested() const { return lock_->current_size() > 0; }

  /// Gives it its whole content, and waits until that is on disk.
  void write(std::string_view content) const;
  using Sink = std::function<void(std::string_view)>;
  /// Likewise, for content that `produce` gives to its argument in parts.
  void write(const std::function<void(const Sink&)>& produce) const;

  /// With `sync`, waits until the name is on disk.
  void publish(bool sync);

 private:
  std::string name_;
  std::string final_path_;
  std::string partial_path_;
  std::unique_ptr<File> lock_;
  /// A forked child must leave its parent's files alone.
  int owner_;
};

}  // namespace assay
