#include "golden/replacing.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <filesystem>

#include "core/fail.hpp"
#include "core/file.hpp"
#include "core/golden_names.hpp"
#include "fingerprint/file.hpp"
#include "formats/hdf5/hdf5.hpp"

namespace assay::capture {
namespace {

/// A verification locks this one byte, far past any end, which tells it from a viewer that has the file open.
constexpr off_t kVerifyingByte = off_t{0x41737361} << 24;

struct flock verifying_lock(short type) {
  struct flock lock {};
  lock.l_type = type;
  lock.l_whence = SEEK_SET;
  lock.l_start = kVerifyingByte;
  lock.l_len = 1;
  return lock;
}

int open_for_locks(const std::string& path) { return open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK); }

bool is_being_verified(const std::string& path) {
  const int descriptor = open_for_locks(path);
  struct flock lock = verifying_lock(F_WRLCK);
  const bool is_known = fcntl(descriptor, F_OFD_GETLK, &lock) == 0;
  close(descriptor);
  return is_known && lock.l_type != F_UNLCK && lock.l_start == kVerifyingByte;
}

/// The time of the last change of status cannot be set back, as that of the content can.
std::string strict_stamp_of(const std::string& path) {
  const std::string stamp = stamp_of(path);
  struct stat status {};
  if (stat(path.c_str(), &status) != 0) return {};
  return fmt::format("{}:{}.{}", stamp, status.st_ctim.tv_sec, status.st_ctim.tv_nsec);
}

bool is_a_golden(const std::string& path) try {
  const std::shared_ptr<const File> file = File::open(path);
  return hdf5::recognises(*file) && golden::is_golden(*hdf5::open(file));
} catch (const Error& error) {
  fail("{}; a file that cannot be shown to be a golden is not replaced, so remove it first", error.what());
}

}  // namespace

std::string candidate_path(const std::string& golden) {
  std::filesystem::path path = golden;
  return path.replace_extension(".candidate" + path.extension().string());
}

void check_replaceable(const std::string& path, bool is_fingerprint) {
  std::error_code error;
  if (!std::filesystem::is_regular_file(path, error) || File::open(path)->size() == 0) return;
  if (fingerprint::is_fingerprint(path) != is_fingerprint) {
    if (is_fingerprint) fail_in(path, "is not a fingerprint, so it is not replaced; remove it first");
    fail_in(path, "is a fingerprint, which only `assay record --fingerprint` replaces");
  }
  if (!is_fingerprint && !is_a_golden(path))
    fail_in(path, "is not a golden, so it is not replaced; remove it first");
  if (is_being_verified(path)) fail_in(path, "is in use by a verification, so it is not replaced");
}

void remove_candidate(const std::string& path) {
  check_replaceable(path);
  std::error_code error;
  if (std::filesystem::is_regular_file(path, error) && !std::filesystem::remove(path, error) && error)
    fail_in(path, "{}", error.message());
}

WatchedFile::WatchedFile(std::string path)
    : path_(std::move(path)), descriptor_(open_for_locks(path_)), stamp_(strict_stamp_of(path_)) {
  struct flock lock = verifying_lock(F_RDLCK);
  fcntl(descriptor_, F_OFD_SETLK, &lock);
}

WatchedFile::~WatchedFile() { close(descriptor_); }

void WatchedFile::check_unchanged() const {
  if (strict_stamp_of(path_) != stamp_) fail_in(path_, "was changed during the run");
}

}  // namespace assay::capture
