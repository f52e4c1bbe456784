#include "formats/zarr/chunk_files.hpp"

#include <algorithm>
#include <bit>
#include <charconv>
#include <filesystem>

#include "core/fail.hpp"
#include "core/text.hpp"

namespace assay::zarr {
namespace {

/// Throws for a folder that cannot be listed, whose chunks would otherwise read as absent.
void list_chunks(const std::filesystem::path& folder, const std::string& key, ChunkFiles& files) {
  const Metadata& metadata = files.metadata;
  const std::size_t rank = files.extent.size();
  std::error_code error;
  for (std::filesystem::directory_iterator entry(folder, error);
       !error && entry != std::filesystem::directory_iterator(); entry.increment(error)) {
    const std::string name = key + entry->path().filename().string();
    if (!name.starts_with(metadata.key_prefix)) continue;
    Shape start;
    const char* next = name.data() + metadata.key_prefix.size();
    const char* end = name.data() + name.size();
    while (next != end && start.size() < rank) {
      if (next != name.data() && *next++ != metadata.separator) break;
      std::uint64_t index = 0;
      const auto [stop, fault] = std::from_chars(next, end, index);
      if (fault != std::errc() ||
          index >= divide_up(files.info.shape[start.size()], files.extent[start.size()]))
        break;
      start.push_back(index * files.extent[start.size()]);
      next = stop;
    }
    if (start.size() == rank &&
        files.path_of(files.grid.number_of_cell_at(start)) == files.folder + "/" + name) {
      files.present.push_back(files.grid.number_of_cell_at(start));
    } else if (next == end && start.size() < rank && metadata.separator == '/') {
      list_chunks(entry->path(), name + "/", files);
    }
  }
  if (error) fail_in(folder, "{}", error.message());
}

}  // namespace

ChunkFiles::ChunkFiles(std::string path, Metadata parsed)
    : folder(std::move(path)),
      metadata(std::move(parsed)),
      info(metadata.info.value()),
      extent(metadata.sharding ? metadata.sharding->shape : info.chunk),
      grid(Grid::aligned(whole(info.shape), extent)) {
  if (info.count() > 0) list_chunks(folder, "", *this);
  std::ranges::sort(present);
}

std::string ChunkFiles::path_of(std::uint64_t number) const {
  std::string key = metadata.key_prefix;
  const Shape start = grid[number].start;
  for (std::size_t axis = 0; axis < start.size(); ++axis)
    key +=
        (key.empty() ? "" : std::string(1, metadata.separator)) + std::to_string(start[axis] / extent[axis]);
  return folder + "/" + (key.empty() ? "0" : key);
}

void ChunkFetcher::read_index(const Sharding& sharding) {
  const std::size_t words = 2 * (element_count(sharding.shape) / element_count(files_.info.chunk));
  const std::size_t size_bytes = words * sizeof(std::uint64_t) + sharding.index_codecs.added_bytes();
  if (size_bytes > file_->size()) fail("is truncated: it is too short for the index of a shard");
  file_->read(sharding.is_index_at_start ? 0 : file_->size() - size_bytes,
              {stored_.reserve(size_bytes), size_bytes});
  try {
    const Bytes index = sharding.index_codecs.decode(stored_, size_bytes, spare_, size_bytes);
    index_.resize(words);
    copy_numbers(words, 8, sharding.is_index_big_endian, index.data(), 8,
                 reinterpret_cast<std::byte*>(index_.data()), 8);
  } catch (const Error& error) {
    fail("is truncated or has a damaged index: {}", error.what());
  }
}

Bytes ChunkFetcher::fetch(const Shape& start) {
  const std::uint64_t number = files_.grid.number_of_cell_at(start);
  if (!std::ranges::binary_search(files_.present, number)) return {};
  if (!file_ || number != number_) {
    file_ = File::open(files_.path_of(number));
    number_ = number;
    index_.clear();
  }
  return with_file_in_errors(file_->path(), [&]() -> Bytes {
    std::uint64_t offset = 0;
    std::uint64_t size_bytes = file_->size();
    if (const std::optional<Sharding>& sharding = files_.metadata.sharding) {
      if (index_.empty()) read_index(*sharding);
      std::uint64_t inner = 0;
      for (std::size_t axis = 0; axis < start.size(); ++axis)
        inner = inner * (sharding->shape[axis] / files_.info.chunk[axis]) +
                start[axis] % sharding->shape[axis] / files_.info.chunk[axis];
      std::tie(offset, size_bytes) = std::pair(index_[2 * inner], index_[2 * inner + 1]);
      if (offset == UINT64_MAX && size_bytes == UINT64_MAX) return {};
    }
    if (size_bytes == 0 || offset > file_->size() || size_bytes > file_->size() - offset)
      fail("is truncated: it does not hold all of a chunk");
    if (size_bytes > 2 * kMaxChunkBytes)
      fail("has a chunk that is larger than the limit of {}", size_text(kMaxChunkBytes));
    // Some room to spare saves growing the buffer for each slightly larger chunk.
    const std::span bytes(stored_.reserve(std::bit_ceil(size_bytes)), size_bytes);
    file_->read(offset, bytes);
    if (std::string_view(reinterpret_cast<const char*>(bytes.data()), bytes.size())
            .starts_with("version https://git-lfs."))
      fail("is a Git LFS pointer; `git lfs pull` fetches the file itself");
    return bytes;
  });
}

Bytes ChunkFetcher::encoded(const Shape& start) {
  const Bytes stored = fetch(start);
  const std::uint64_t size_bytes = byte_count(files_.info.chunk, files_.info.type.size);
  if (stored.empty() || with_file_in_errors(file_->path(), [&] {
        return files_.metadata.codecs.is_known_whole(stored, size_bytes);
      }))
    return stored;
  // Nothing records a chunk's size, so two stores that were cut short alike would pass.
  static_cast<void>(decoded(start, size_bytes));
  return fetch(start);
}

std::optional<Bytes> ChunkFetcher::decoded(const Shape& start, std::uint64_t size_bytes, bool may_be_less) {
  const Bytes stored = fetch(start);
  if (stored.empty()) return std::nullopt;
  return with_file_in_errors(file_->path(), [&] {
    const Bytes bytes = files_.metadata.codecs.decode(stored_, stored.size(), spare_, size_bytes);
    if (bytes.size() != size_bytes && !may_be_less)
      fail("is truncated or damaged: a chunk has {} bytes, and needs {}", with_commas(bytes.size()),
           with_commas(size_bytes));
    return bytes;
  });
}

}  // namespace assay::zarr
