#pragma once

// Reads and writes files at given offsets, with errors that name the file.

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>

namespace assay {

/// An open regular file. Any thread may read it. Errors name the file.
class File {
 public:
  /// Read-only.
  [[nodiscard]] static std::shared_ptr<File> open(const std::string& path);
  /// To read and write. `name` is what errors call it.
  [[nodiscard]] static std::shared_ptr<File> open_to_write(const std::string& path, std::string name,
                                                           bool create = false);
  /// Likewise, but each write sends its own bytes to the file system, and no others, before it returns.
  [[nodiscard]] static std::shared_ptr<File> open_to_write_through(const std::string& path, std::string name);
  /// An empty, writable file in `folder` that has no name and vanishes with this object.
  [[nodiscard]] static std::shared_ptr<File> unnamed_in(const std::string& folder);
  /// Likewise, in the temporary folder. Null if that lacks room for `size_bytes`.
  [[nodiscard]] static std::shared_ptr<File> temporary(std::uint64_t size_bytes);

  /// Takes over the descriptor.
  File(int descriptor, std::string path);
  File(const File&) = delete;
  File& operator=(const File&) = delete;
  ~File();

  [[nodiscard]] const std::string& path() const { return path_; }
  /// When it was opened.
  [[nodiscard]] std::uint64_t size() const { return size_; }
  [[nodiscard]] std::uint64_t current_size() const;
  /// The same for two names of one file.
  [[nodiscard]] const std::string& identity() const { return identity_; }

  /// Fills all of `bytes`, or throws.
  void read(std::uint64_t offset, std::span<std::byte> bytes) const;
  /// Fewer bytes, or none, where the file ends first.
  [[nodiscard]] std::string read_text(std::uint64_t offset, std::size_t max_bytes) const;
  void write(std::uint64_t offset, std::span<const std::byte> bytes) const;
  /// Never shrinks it. Space that is reserved beyond the end is given back if `trim`.
  void extend_to(std::uint64_t size_bytes, bool trim = false) const;
  /// Sets disk space aside for a stretch, where the file system can. The size stays as it is.
  void reserve(std::uint64_t offset, std::uint64_t size_bytes) const;
  /// Makes a stretch read as zeros.
  void clear(std::uint64_t offset, std::uint64_t size_bytes) const;
  [[nodiscard]] bool is_on_nfs() const;
  /// Writes out what this machine has changed, and forgets what it has cached.
  void drop_cached_pages() const;
  /// Hands what was written to the file system, where other machines see it. Throws its delayed errors.
  void flush(bool to_disk) const;

 private:
  int descriptor_;
  std::string path_;
  std::uint64_t size_ = 0;
  std::string identity_;
};

/// As `File::identity`, for any path. Empty if nothing is there.
[[nodiscard]] std::string identity_of(const std::string& path);

/// The same on every machine that sees one file there, as long as it is not changed.
[[nodiscard]] std::string stamp_of(const std::string& path);

/// Throws "PATH: the system's words for errno".
[[noreturn]] void fail_with_errno(const std::string& path);

}  // namespace assay
