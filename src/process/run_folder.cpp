#include "process/run_folder.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <chrono>
#include <climits>
#include <filesystem>

#include "core/fail.hpp"

namespace assay::capture {
namespace {

constexpr std::string_view kRunFolderPrefix = ".assay-run-";
/// Holds the owner's host name, and its lock.
constexpr const char* kOwnerFile = "/owner";
constexpr std::chrono::minutes kLongestSilence{30};

/// A free lock proves that the owner is dead only on its own machine, since some shared file systems keep
/// locks for each machine apart. Elsewhere, and where there are no locks, only a long silence does.
bool is_abandoned(const std::string& folder) {
  struct stat status {};
  if (lstat(folder.c_str(), &status) != 0 || !S_ISDIR(status.st_mode) || status.st_uid != geteuid())
    return false;
  if (const int descriptor = open((folder + kOwnerFile).c_str(), O_RDWR | O_CLOEXEC); descriptor >= 0) {
    const File owner(descriptor, folder);
    if (owner.read_text(0, HOST_NAME_MAX) == host_name()) {
      if (flock(descriptor, LOCK_EX | LOCK_NB) == 0) return true;
      if (errno == EWOULDBLOCK) return false;
    }
  }
  return std::chrono::system_clock::now() - std::chrono::system_clock::from_time_t(status.st_mtime) >
         kLongestSilence;
}

}  // namespace

RunFolder::RunFolder(const std::string& parent)
    : path_(std::filesystem::absolute(parent) / fmt::format("{}XXXXXX", kRunFolderPrefix)), owner_(getpid()) {
  if (mkdtemp(path_.data()) == nullptr) fail_with_errno(parent);
  try {
    const int descriptor =
        open((path_ + kOwnerFile).c_str(), O_RDWR | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (descriptor < 0) fail_with_errno(parent);
    lock_ = std::make_shared<File>(descriptor, parent);
    // The name goes in last, so whoever reads it finds the lock taken.
    const std::string host = host_name();
    if (flock(descriptor, LOCK_EX) == 0) lock_->write(0, std::as_bytes(std::span(host)));
  } catch (const Error&) {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
    throw;
  }
}

RunFolder::~RunFolder() {
  if (getpid() != owner_) return;
  lock_.reset();  // NFS cannot remove a folder that holds an open file.
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

void RunFolder::keep_alive() const { utimensat(AT_FDCWD, path_.c_str(), nullptr, 0); }

bool remove_abandoned_run_folders(const std::string& parent) {
  bool removed = false;
  std::error_code error;
  for (std::filesystem::directory_iterator entry(parent, error), end; !error && entry != end;
       entry.increment(error)) {
    if (!entry->path().filename().string().starts_with(kRunFolderPrefix) || !is_abandoned(entry->path()))
      continue;
    std::error_code ignored;
    std::filesystem::remove_all(entry->path(), ignored);
    removed = true;
  }
  return removed;
}

std::string host_name() {
  std::array<char, HOST_NAME_MAX + 1> name{};
  gethostname(name.data(), HOST_NAME_MAX);
  return name.data();
}

}  // namespace assay::capture
