#pragma once

#include <cstdio>
#include <functional>
#include <mutex>
#include <string>
#include <vector>

#include "core/file.hpp"

// Reading the members of the zip archive that an .npz file is.

struct zip;

namespace assay::npz {

/// A zip archive, through libzip. Any thread may use it.
class Archive {
 public:
  struct Member {
    std::uint64_t index;
    std::string name;
    std::uint64_t size_bytes;
    std::uint64_t stored_bytes;
    std::uint32_t crc;
    /// 0 if it is stored as it is, 8 if deflated.
    int method;
  };

  explicit Archive(std::shared_ptr<const File> file);
  Archive(const Archive&) = delete;
  Archive& operator=(const Archive&) = delete;
  ~Archive();

  [[nodiscard]] const std::shared_ptr<const File>& file() const { return file_; }
  [[nodiscard]] std::vector<Member> members() const;
  /// Fewer bytes if it has fewer.
  [[nodiscard]] std::string start_of(const Member& member, std::size_t size_bytes) const;
  /// Unpacks all of it, and checks its length and checksum.
  void read(const Member& member, const std::function<void(std::span<const std::byte>)>& consume) const;
  /// Where in the file a member lies that is stored as it is, having checked its checksum.
  [[nodiscard]] std::uint64_t checked_offset(const Member& member) const;

 private:
  class Stream;

  std::shared_ptr<const File> file_;
  void (*discard_)(zip*);
  std::FILE* stdio_ = nullptr;
  zip* zip_ = nullptr;
  mutable std::mutex mutex_;
};

}  // namespace assay::npz
