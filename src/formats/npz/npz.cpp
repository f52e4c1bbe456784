#include "formats/npz/npz.hpp"

#include <algorithm>

#include "core/derived_array.hpp"
#include "core/fail.hpp"
#include "core/flat_array.hpp"
#include "core/scratch.hpp"
#include "core/text.hpp"
#include "formats/npy/npy.hpp"
#include "formats/npz/archive.hpp"
#include "formats/tree.hpp"

namespace assay::npz {
namespace {

constexpr std::string_view kSuffix = ".npy";
constexpr std::size_t kMemberHeaderBytes = 30;
constexpr std::size_t kEmptyArchiveBytes = 22;

ArrayPtr unpack(const Archive& archive, const Archive::Member& member, const ArrayInfo& info,
                std::uint64_t memory_bytes) {
  Segment bytes{archive.file(), 0, member.size_bytes};
  if (member.method == 0) {
    bytes.offset = archive.checked_offset(member);
  } else {
    Scratch scratch(member.size_bytes, memory_bytes);
    archive.read(member, [&](std::span<const std::byte> piece) { scratch.append(piece); });
    bytes = scratch.finish();
  }
  return std::make_shared<FlatArray>(info, std::vector{bytes},
                                     member.size_bytes - byte_count(info.shape, info.type.size));
}

std::unique_ptr<Source> open_member(const std::shared_ptr<const Archive>& archive,
                                    const Archive::Member& member) {
  const std::string& path = archive->file()->path();
  const auto read_start = [&](std::size_t size_bytes) { return archive->start_of(member, size_bytes); };
  ArrayInfo info{opaque_type(1, ""), {member.size_bytes}};
  if (read_start(npy::kMagic.size()) == npy::kMagic) {
    info = with_file_in_errors(fmt::format("{} ({})", path, member.name),
                               [&] { return npy::read_header(read_start, member.size_bytes); });
  } else if (member.name.ends_with(kSuffix)) {
    fail("its member {} is not a .npy file", member.name);
  }
  return source_of({deferred(info,
                             [=](std::uint64_t memory_bytes) {
                               return with_file_in_errors(
                                   path, [&] { return unpack(*archive, member, info, memory_bytes); });
                             }),
                    (member.method == 0 ? "stored, " : "compressed, ") + size_text(member.stored_bytes)},
                   path);
}

}  // namespace

std::string first_member(const File& file) {
  const std::string header = file.read_text(0, kMemberHeaderBytes);
  if (header.size() < kMemberHeaderBytes || !header.starts_with("PK\3\4")) return {};
  return file.read_text(kMemberHeaderBytes,
                        load<std::uint16_t>(reinterpret_cast<const std::byte*>(&header[26])));
}

bool recognises(const File& file) {
  const std::string name = first_member(file);
  if (name.empty()) return file.size() == kEmptyArchiveBytes && file.read_text(0, 4) == "PK\5\6";
  if (name.ends_with(kSuffix)) return true;
  try {
    const std::vector<Archive::Member> members = Archive(File::open(file.path())).members();
    return std::any_of(members.begin(), members.end(),
                       [](const Archive::Member& member) { return member.name.ends_with(kSuffix); });
  } catch (const Error&) {
    return false;  // Nothing shows that it was meant to hold arrays.
  }
}

std::unique_ptr<Source> open(const std::shared_ptr<const File>& file) {
  const auto archive = std::make_shared<const Archive>(file);
  TreeNode root;
  for (const Archive::Member& member : archive->members()) {
    if (member.name.ends_with('/') && member.size_bytes == 0) continue;
    const std::size_t suffix = member.name.ends_with(kSuffix) ? kSuffix.size() : 0;
    root.add(member.name.substr(0, member.name.size() - suffix),
             {.open = [=] { return open_member(archive, member); }});
  }
  return source_of(std::move(root), file->path());
}

}  // namespace assay::npz
