#include "core/file.hpp"

#include <fcntl.h>
#include <linux/magic.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <system_error>
#include <vector>

#include "core/fail.hpp"

namespace assay {
namespace {

std::string identity_from(const struct stat& status) {
  return fmt::format("{}:{}", status.st_dev, status.st_ino);
}

}  // namespace

void fail_with_errno(const std::string& path) {
  const int code = errno;
  fail_in(path, "{}", std::generic_category().message(code));
}

std::string identity_of(const std::string& path) {
  struct stat status {};
  return stat(path.c_str(), &status) == 0 ? identity_from(status) : "";
}

std::string stamp_of(const std::string& path) {
  // Network file systems refresh what they know of a file when it is opened.
  if (const int descriptor = ::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK); descriptor >= 0)
    close(descriptor);
  struct stat status {};
  if (stat(path.c_str(), &status) != 0) return {};
  return fmt::format("{}:{}:{}.{}", status.st_ino, status.st_size, status.st_mtim.tv_sec,
                     status.st_mtim.tv_nsec);
}

std::shared_ptr<File> File::open(const std::string& path) {
  // Without O_NONBLOCK, opening a pipe would wait for a writer.
  const int descriptor = ::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (descriptor < 0) fail_with_errno(path);
  return std::make_shared<File>(descriptor, path);
}

std::shared_ptr<File> File::open_to_write(const std::string& path, std::string name, bool create) {
  const int descriptor = ::open(path.c_str(), O_RDWR | O_CLOEXEC | O_NONBLOCK | (create ? O_CREAT : 0), 0666);
  if (descriptor < 0) fail_with_errno(name);
  return std::make_shared<File>(descriptor, std::move(name));
}

std::shared_ptr<File> File::open_to_write_through(const std::string& path, std::string name) {
  const int descriptor = ::open(path.c_str(), O_RDWR | O_CLOEXEC | O_NONBLOCK | O_DSYNC);
  if (descriptor < 0) fail_with_errno(name);
  return std::make_shared<File>(descriptor, std::move(name));
}

std::shared_ptr<File> File::unnamed_in(const std::string& folder) {
  std::string path = std::filesystem::path(folder) / "assay-XXXXXX";
  const int descriptor = mkostemp(path.data(), O_CLOEXEC);
  if (descriptor < 0) fail_with_errno(folder);
  unlink(path.c_str());
  return std::make_shared<File>(descriptor, path);
}

std::shared_ptr<File> File::temporary(std::uint64_t size_bytes) {
  std::error_code error;
  const std::filesystem::path folder = std::filesystem::temp_directory_path(error);
  if (error || std::filesystem::space(folder, error).available / 2 < size_bytes || error) return nullptr;
  return access(folder.c_str(), W_OK) == 0 ? unnamed_in(folder) : nullptr;
}

File::File(int descriptor, std::string path) : descriptor_(descriptor), path_(std::move(path)) {
  struct stat status {};
  if (fstat(descriptor_, &status) != 0 || !S_ISREG(status.st_mode)) {
    close(descriptor_);
    fail_in(path_, "is {}, not a regular file", S_ISDIR(status.st_mode) ? "a folder" : "a pipe or device");
  }
  size_ = static_cast<std::uint64_t>(status.st_size);
  identity_ = identity_from(status);
}

File::~File() { close(descriptor_); }

void File::read(std::uint64_t offset, std::span<std::byte> bytes) const {
  while (!bytes.empty()) {
    const ssize_t count = pread(descriptor_, bytes.data(), bytes.size(), static_cast<off_t>(offset));
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) fail_with_errno(path_);
    if (count == 0) fail_in(path_, "is truncated: it ends before byte {}", offset + bytes.size());
    offset += static_cast<std::uint64_t>(count);
    bytes = bytes.subspan(static_cast<std::size_t>(count));
  }
}

std::string File::read_text(std::uint64_t offset, std::size_t max_bytes) const {
  std::string text(offset < size_ ? std::min<std::uint64_t>(max_bytes, size_ - offset) : 0, '\0');
  read(offset, std::as_writable_bytes(std::span(text)));
  return text;
}

void File::write(std::uint64_t offset, std::span<const std::byte> bytes) const {
  while (!bytes.empty()) {
    const ssize_t count = pwrite(descriptor_, bytes.data(), bytes.size(), static_cast<off_t>(offset));
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) fail_with_errno(path_);
    offset += static_cast<std::uint64_t>(count);
    bytes = bytes.subspan(static_cast<std::size_t>(count));
  }
}

std::uint64_t File::current_size() const {
  struct stat status {};
  if (fstat(descriptor_, &status) != 0) fail_with_errno(path_);
  return static_cast<std::uint64_t>(status.st_size);
}

void File::extend_to(std::uint64_t size_bytes, bool trim) const {
  const std::uint64_t now = current_size();
  if ((trim || size_bytes > now) &&
      ftruncate(descriptor_, static_cast<off_t>(std::max(size_bytes, now))) != 0)
    fail_with_errno(path_);
}

void File::reserve(std::uint64_t offset, std::uint64_t size_bytes) const {
  if (rlimit limit{}; getrlimit(RLIMIT_FSIZE, &limit) == 0 && offset + size_bytes > limit.rlim_cur) {
    errno = EFBIG;
    fail_with_errno(path_);
  }
  while (fallocate(descriptor_, FALLOC_FL_KEEP_SIZE, static_cast<off_t>(offset),
                   static_cast<off_t>(size_bytes)) != 0) {
    if (errno == ENOSPC || errno == EDQUOT || errno == EFBIG || errno == EIO) fail_with_errno(path_);
    if (errno != EINTR) return;  // File systems that cannot do this say so with many different errors.
  }
}

void File::clear(std::uint64_t offset, std::uint64_t size_bytes) const {
  const std::vector<std::byte> zeros(std::min<std::uint64_t>(size_bytes, 1 << 20));
  if (size_bytes > zeros.size() && fallocate(descriptor_, FALLOC_FL_ZERO_RANGE, static_cast<off_t>(offset),
                                             static_cast<off_t>(size_bytes)) == 0)
    return;
  for (std::uint64_t done = 0; done < size_bytes; done += zeros.size())
    write(offset + done, std::span(zeros).first(std::min<std::uint64_t>(zeros.size(), size_bytes - done)));
}

bool File::is_on_nfs() const {
  struct statfs system {};
  return fstatfs(descriptor_, &system) == 0 && system.f_type == NFS_SUPER_MAGIC;
}

void File::drop_cached_pages() const {
  if (fdatasync(descriptor_) != 0) fail_with_errno(path_);
  posix_fadvise(descriptor_, 0, 0, POSIX_FADV_DONTNEED);
}

void File::flush(bool to_disk) const {
  // Network file systems send their data whenever any descriptor of the file is closed.
  if ((to_disk ? fsync(descriptor_) : close(dup(descriptor_))) != 0) fail_with_errno(path_);
}

}  // namespace assay
