#include "store/new_file.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>
#include <utility>

#include "core/fail.hpp"

namespace assay {
namespace {

namespace fs = std::filesystem;

constexpr mode_t kAnyAccess = 0666;

std::string where_it_leads(const std::string& name) {
  constexpr int kMaxLinks = 40;
  if (name.empty()) fail("a file's name cannot be empty");
  std::error_code error;
  fs::path path = fs::absolute(name, error);
  for (int links = 0; links < kMaxLinks && fs::is_symlink(path, error); ++links)
    path = path.parent_path() / fs::read_symlink(path, error);
  if (!fs::exists(fs::symlink_status(path, error))) return path;
  if (!fs::is_regular_file(path, error)) fail_in(name, "is not a regular file");
  if (access(path.c_str(), W_OK) != 0) fail_with_errno(name);
  return path;
}

std::unique_ptr<File> take_lock(const std::string& path, const std::string& name) {
  for (;;) {
    const int descriptor = open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, kAnyAccess);
    if (descriptor < 0 && errno == ENOENT)
      fail_in(name, "cannot be created, since its folder does not exist");
    if (descriptor < 0) fail_with_errno(name);
    auto lock = std::make_unique<File>(descriptor, path);
    // Other errors mean that the file system has no locks.
    if (flock(descriptor, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
      lock->extend_to(1);
      fail_in(name,
              "another process is creating it; ranks that share a file need a communicator, as "
              "use_communicator gives");
    }
    if (identity_of(path) != lock->identity()) continue;  // Its last holder has just removed it.
    if (lock->size() > 0 && ftruncate(descriptor, 0) != 0) fail_with_errno(name);
    return lock;
  }
}

void remove_leftovers(const std::string& path) {
  unlink((path + NewFile::kPartialSuffix).c_str());
  unlink((path + NewFile::kLockSuffix).c_str());
}

void sync_folder(const fs::path& folder) {
  const int descriptor = open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (descriptor < 0) return;
  fsync(descriptor);  // The file is in place already, and some file systems cannot do this.
  close(descriptor);
}

}  // namespace

NewFile::NewFile(const std::string& path, std::string name)
    : name_(std::move(name)),
      final_path_(where_it_leads(path)),
      partial_path_(final_path_ + kPartialSuffix),
      lock_(take_lock(final_path_ + kLockSuffix, name_)),
      owner_(getpid()) {
  unlink(partial_path_.c_str());
}

NewFile::~NewFile() {
  if (getpid() == owner_) remove_leftovers(final_path_);
}

void NewFile::remove_if_abandoned(const std::string& path) {
  const int descriptor = open((path + kLockSuffix).c_str(), O_RDWR | O_CLOEXEC | O_NOFOLLOW);
  if (descriptor < 0) return;
  if (flock(descriptor, LOCK_EX | LOCK_NB) == 0) remove_leftovers(path);
  close(descriptor);
}

void NewFile::write(std::string_view content) const {
  write([&](const Sink& sink) { sink(content); });
}

void NewFile::write(const std::function<void(const Sink&)>& produce) const {
  const std::shared_ptr<File> file = File::open_to_write(partial_path_, name_, /*create=*/true);
  std::uint64_t offset = 0;
  produce([&](std::string_view part) {
    file->write(std::exchange(offset, offset + part.size()), std::as_bytes(std::span(part)));
  });
  file->flush(/*to_disk=*/true);
}

void NewFile::publish(bool sync) {
  if (struct stat old{}; stat(final_path_.c_str(), &old) == 0)
    chmod(partial_path_.c_str(), old.st_mode & ACCESSPERMS);
  if (rename(partial_path_.c_str(), final_path_.c_str()) != 0) fail_with_errno(name_);
  if (sync) sync_folder(fs::path(final_path_).parent_path());
}

}  // namespace assay
