#include "formats/hdf5/object_header.hpp"

#include <functional>
#include <vector>

namespace assay::hdf5 {
namespace {

constexpr std::size_t kFirstReadBytes = 512;
constexpr std::size_t kMaxBlockBytes = 64 << 10;
constexpr std::size_t kMaxBlocks = 32;
constexpr std::size_t kChecksumBytes = 4;

/// Message types, from section IV.A.2 of the HDF5 file format specification.
enum Message : std::uint16_t {
  kNil = 0x00,
  kLayout = 0x08,
  kAttribute = 0x0C,
  kContinuation = 0x10,
  kTime = 0x12
};

/// Hands each message to `visit(type, flags, body)`, which returns whether to go on.
class Scanner {
 public:
  using Visit = std::function<bool(std::uint64_t, char, std::string_view)>;

  Scanner(const File& file, Visit visit) : file_(file), visit_(std::move(visit)) {}

  /// Whether it reached the end of the header.
  bool scan(std::uint64_t address) {
    if (!scan_first_block(address)) return false;
    for (std::size_t i = 0; i < continuations_.size(); ++i) {
      if (i == kMaxBlocks || !scan_continuation(continuations_[i])) return false;
    }
    return checksummed_ || messages_ == declared_messages_;
  }

  [[nodiscard]] bool checksummed() const { return checksummed_; }

 private:
  struct Block {
    std::uint64_t address;
    std::uint64_t size_bytes;
  };

  bool scan_first_block(std::uint64_t address) {
    std::string bytes = file_.read_text(address, kFirstReadBytes);
    if (bytes.size() < 40) return false;
    std::size_t start = 16;
    std::uint64_t size = number_at(bytes, 8, 4);
    declared_messages_ = number_at(bytes, 2, 2);
    checksummed_ = bytes.starts_with("OHDR\x02");
    if (checksummed_) {
      const std::uint64_t flags = number_at(bytes, 5, 1);
      const std::size_t size_offset = 6 + ((flags & 0x20) != 0 ? 16 : 0) + ((flags & 0x10) != 0 ? 4U : 0U);
      const std::size_t size_width = std::size_t{1} << (flags & 3);
      size = number_at(bytes, size_offset, size_width);
      start = size_offset + size_width;
      frame_bytes_ = (flags & 0x04) != 0 ? 6 : 4;
    } else if (bytes[0] != 1) {
      return false;
    }
    if (size > kMaxBlockBytes) return false;
    if (start + size > bytes.size()) bytes = file_.read_text(address, start + size);
    return start + size <= bytes.size() && scan_messages(std::string_view(bytes).substr(start, size));
  }

  bool scan_continuation(Block block) {
    if (block.size_bytes > kMaxBlockBytes || block.size_bytes < 8) return false;
    const std::string bytes = file_.read_text(block.address, block.size_bytes);
    if (bytes.size() != block.size_bytes) return false;
    if (!checksummed_) return scan_messages(bytes);
    return bytes.starts_with("OCHK") &&
           scan_messages(std::string_view(bytes).substr(4, bytes.size() - 4 - kChecksumBytes));
  }

  bool scan_messages(std::string_view bytes) {
    const std::size_t type_width = checksummed_ ? 1 : 2;
    while (bytes.size() >= frame_bytes_) {
      const std::uint64_t size = number_at(bytes, type_width, 2);
      // In a version 1 header, every message is padded to 8 bytes, and nothing is left over.
      if (size > bytes.size() - frame_bytes_ || (!checksummed_ && size % 8 != 0)) return false;
      ++messages_;
      if (!add(number_at(bytes, 0, type_width), bytes[type_width + 2], bytes.substr(frame_bytes_, size)))
        return false;
      bytes.remove_prefix(frame_bytes_ + size);
    }
    return checksummed_ || bytes.empty();
  }

  bool add(std::uint64_t type, char flags, std::string_view body) {
    if (type != kContinuation) return visit_(type, flags, body);
    if (body.size() < 16 || flags != 0) return false;
    continuations_.push_back({number_at(body, 0, 8), number_at(body, 8, 8)});
    return true;
  }

  const File& file_;
  Visit visit_;
  bool checksummed_ = false;
  /// What precedes each message's body.
  std::size_t frame_bytes_ = 8;
  std::uint64_t messages_ = 0;
  /// Only a version 1 header says how many it has.
  std::uint64_t declared_messages_ = 0;
  std::vector<Block> continuations_;
};

bool is_stored_elsewhere(char flags) { return (flags & 0x02) != 0; }

}  // namespace

std::optional<HeaderOutline> outline_header(const File& file, std::uint64_t address) {
  HeaderOutline outline;
  int layouts = 0;
  Scanner scanner(file, [&](std::uint64_t type, char flags, std::string_view body) {
    if (type == kNil || type == kTime) return flags == 0;
    if (type == kLayout) {
      // A version, a class of which 1 is contiguous, the address and the size.
      if (is_stored_elsewhere(flags) || body.size() < 18 || (body[0] != 3 && body[0] != 4) || body[1] != 1)
        return false;
      ++layouts;
      outline.data_address = number_at(body, 2, 8);
      body = body.substr(10, 8);
    } else if (type == kAttribute) {
      // A version, flags, three sizes of which the first is the name's, from version 3 an encoding, the name.
      if (is_stored_elsewhere(flags) || body.size() < 9 || body[0] < 1 || body[0] > 3) return false;
      body = body.substr(body[0] == 3 ? 9 : 8, number_at(body, 2, 2));
    }
    outline.pattern.append({static_cast<char>(type), static_cast<char>(type >> 8), flags,
                            static_cast<char>(body.size()), static_cast<char>(body.size() >> 8)});
    outline.pattern += body;
    return true;
  });
  if (!scanner.scan(address) || layouts != 1) return std::nullopt;
  outline.checksummed = scanner.checksummed();
  return outline;
}

std::optional<ChunkTreeRoot> chunk_tree_root(const File& file, std::uint64_t header_address) {
  std::optional<ChunkTreeRoot> root;
  Scanner(file, [&](std::uint64_t type, char flags, std::string_view body) {
    if (type != kLayout) return true;
    // Version 3, a class of which 2 is chunked, the number of units, the address and the units.
    if (is_stored_elsewhere(flags) || body.size() < 11 || body[0] != 3 || body[1] != 2) return false;
    const std::size_t count = number_at(body, 2, 1);
    if (body.size() < 11 + 4 * count) return false;
    root = {number_at(body, 3, 8)};
    for (std::size_t i = 0; i < count; ++i) root->units.push_back(number_at(body, 11 + 4 * i, 4));
    return false;
  }).scan(header_address);
  return root;
}

}  // namespace assay::hdf5
