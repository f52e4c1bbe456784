#include "formats/npz/archive.hpp"

#include <libdeflate.h>
#include <zip.h>

#include "core/buffer.hpp"
#include "core/fail.hpp"
#include "core/on_demand.hpp"

namespace assay::npz {
namespace {

constexpr std::size_t kPieceBytes = 256 << 10;

}  // namespace

/// A member that is being read. It holds the archive's lock.
class Archive::Stream {
 public:
  Stream(const Archive& archive, const Member& member)
      : lock_(archive.mutex_),
        name_(member.name),
        file_(ASSAY_ON_DEMAND(ZIP, zip_fopen_index)(archive.zip_, member.index, 0),
              ASSAY_ON_DEMAND(ZIP, zip_fclose)) {
    if (!file_)
      fail("cannot open its member {}: {}", name_, ASSAY_ON_DEMAND(ZIP, zip_strerror)(archive.zip_));
  }

  /// Fills `bytes` unless the member ends first, and returns how many.
  std::size_t read(std::span<std::byte> bytes) {
    const zip_int64_t count = ASSAY_ON_DEMAND(ZIP, zip_fread)(file_.get(), bytes.data(), bytes.size());
    if (count < 0)
      fail("its member {} is damaged: {}", name_, ASSAY_ON_DEMAND(ZIP, zip_file_strerror)(file_.get()));
    return static_cast<std::size_t>(count);
  }

 private:
  std::scoped_lock<std::mutex> lock_;
  const std::string& name_;
  std::unique_ptr<zip_file_t, decltype(&zip_fclose)> file_;
};

Archive::Archive(std::shared_ptr<const File> file)
    : file_(std::move(file)), discard_(ASSAY_ON_DEMAND(ZIP, zip_discard)) {
  zip_error_t error;
  ASSAY_ON_DEMAND(ZIP, zip_error_init)(&error);
  stdio_ = std::fopen(file_->path().c_str(), "rbe");
  if (stdio_ == nullptr) fail_with_errno(file_->path());
  zip_source_t* source =
      ASSAY_ON_DEMAND(ZIP, zip_source_filep_create)(stdio_, 0, -1, &error);  // It takes over the stream.
  if (source == nullptr) std::fclose(stdio_);
  if (source != nullptr) zip_ = ASSAY_ON_DEMAND(ZIP, zip_open_from_source)(source, ZIP_RDONLY, &error);
  const std::string cause = ASSAY_ON_DEMAND(ZIP, zip_error_strerror)(&error);
  ASSAY_ON_DEMAND(ZIP, zip_error_fini)(&error);
  if (zip_ != nullptr) return;
  ASSAY_ON_DEMAND(ZIP, zip_source_free)(source);
  fail("is truncated or damaged: libzip says \"{}\"", cause);
}

Archive::~Archive() { discard_(zip_); }

std::vector<Archive::Member> Archive::members() const {
  const std::scoped_lock lock(mutex_);
  std::vector<Member> members;
  for (zip_int64_t i = 0; i < ASSAY_ON_DEMAND(ZIP, zip_get_num_entries)(zip_, 0); ++i) {
    zip_stat_t status;
    if (ASSAY_ON_DEMAND(ZIP, zip_stat_index)(zip_, static_cast<zip_uint64_t>(i), 0, &status) != 0)
      fail("cannot list its members: {}", ASSAY_ON_DEMAND(ZIP, zip_strerror)(zip_));
    members.push_back(
        {status.index, status.name, status.size, status.comp_size, status.crc, status.comp_method});
  }
  return members;
}

std::string Archive::start_of(const Member& member, std::size_t size_bytes) const {
  std::string text(std::min<std::uint64_t>(size_bytes, member.size_bytes), '\0');
  text.resize(Stream(*this, member).read(std::as_writable_bytes(std::span(text))));
  return text;
}

void Archive::read(const Member& member,
                   const std::function<void(std::span<const std::byte>)>& consume) const {
  Stream stream(*this, member);
  Buffer buffer;
  const std::span piece(buffer.reserve(kPieceBytes), kPieceBytes);
  std::uint64_t left = member.size_bytes;
  // libzip checks the checksum when asked for bytes past the end.
  for (std::size_t count = 0; (count = stream.read(piece)) > 0; left -= count) {
    if (count > left) fail("its member {} is longer than the archive says", member.name);
    consume(piece.first(count));
  }
  if (left > 0) fail("its member {} is shorter than the archive says", member.name);
}

std::uint64_t Archive::checked_offset(const Member& member) const {
  Buffer buffer;
  const std::span piece(buffer.reserve(kPieceBytes), kPieceBytes);
  std::uint64_t offset = 0;
  {
    // libzip tells no offsets, but it leaves the file just after what it has read.
    Stream stream(*this, member);
    const std::size_t count = stream.read(piece.first(1));
    offset = static_cast<std::uint64_t>(ftello(stdio_)) - count;
  }
  std::uint32_t crc = 0;
  for (std::uint64_t done = 0; done < member.size_bytes; done += kPieceBytes) {
    const auto bytes = piece.first(std::min<std::uint64_t>(kPieceBytes, member.size_bytes - done));
    file_->read(offset + done, bytes);
    crc = libdeflate_crc32(crc, bytes.data(), bytes.size());
  }
  if (crc != member.crc) fail("its member {} is damaged: the checksum does not match", member.name);
  return offset;
}

}  // namespace assay::npz
