#include "core/scratch.hpp"

#include <sys/mman.h>

#include "core/fail.hpp"
#include "core/text.hpp"

namespace assay {
namespace {

constexpr std::size_t kPendingBytes = 64 << 10;

std::shared_ptr<File> scratch_file(std::uint64_t size_bytes, std::uint64_t memory_bytes) {
  if (size_bytes <= memory_bytes) {
    const int descriptor = memfd_create("assay", MFD_CLOEXEC);
    if (descriptor < 0) fail_with_errno("scratch memory");
    return std::make_shared<File>(descriptor, "scratch memory");
  }
  std::shared_ptr<File> file = File::temporary(size_bytes);
  if (!file) {
    fail(
        "{} of scratch space is needed, which is more than --memory allows and than half of what is free in "
        "the temporary folder; TMPDIR chooses another",
        size_text(size_bytes));
  }
  return file;
}

}  // namespace

Scratch::Scratch(std::uint64_t size_bytes, std::uint64_t memory_bytes)
    : written_{scratch_file(size_bytes, memory_bytes), 0, 0} {}

void Scratch::append(std::span<const std::byte> bytes) {
  if (pending_.size() + bytes.size() > kPendingBytes) flush();
  if (bytes.size() < kPendingBytes) {
    pending_.insert(pending_.end(), bytes.begin(), bytes.end());
    return;
  }
  written_.file->write(written_.size_bytes, bytes);
  written_.size_bytes += bytes.size();
}

void Scratch::flush() {
  written_.file->write(written_.size_bytes, pending_);
  written_.size_bytes += pending_.size();
  pending_.clear();
}

Segment Scratch::finish() {
  flush();
  return written_;
}

}  // namespace assay
