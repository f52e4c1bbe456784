#include "formats/zarr/array.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "core/chunked_reader.hpp"
#include "core/fail.hpp"
#include "core/text.hpp"
#include "formats/tree.hpp"
#include "formats/zarr/chunk_files.hpp"

namespace assay::zarr {
namespace {

/// For each axis of the array, within a stored chunk.
Strides stored_strides(const ChunkFiles& files, std::size_t element_bytes) {
  Strides strides(files.info.chunk.size());
  auto stride = static_cast<std::int64_t>(element_bytes);
  for (auto axis = files.metadata.order.rbegin(); axis != files.metadata.order.rend(); ++axis)
    strides[*axis] = std::exchange(stride, stride * static_cast<std::int64_t>(files.info.chunk[*axis]));
  return strides;
}

class ZarrReader : public ChunkedReader {
 public:
  explicit ZarrReader(const ChunkFiles& files) : ChunkedReader(files.info), files_(files), fetcher_(files) {}

  std::span<const std::byte> read_encoded(const Shape& start) override {
    forget_chunk();
    return fetcher_.encoded(start);
  }

 private:
  Chunk load(const Shape& start) override {
    const Shape& chunk = files_.info.chunk;
    const std::size_t size = files_.info.type.size;
    const std::optional<Bytes> bytes = fetcher_.decoded(start, byte_count(chunk, size));
    if (!bytes)
      return {reinterpret_cast<const std::byte*>(files_.metadata.fill.data()), Chunk::Form::Uniform};
    if (std::ranges::is_sorted(files_.metadata.order)) return {bytes->data()};
    copy_box(chunk, size, bytes->data(), stored_strides(files_, size), in_order_.reserve(bytes->size()),
             row_major_strides(chunk, size));
    return {in_order_.data()};
  }

  const ChunkFiles& files_;
  ChunkFetcher fetcher_;
  Buffer in_order_;
};

class ZarrArray : public Array {
 public:
  explicit ZarrArray(ChunkFiles files) : Array(files.info), files_(std::move(files)) {}

  [[nodiscard]] std::unique_ptr<Reader> reader(std::size_t /*heap_bytes*/) const override {
    return std::make_unique<ZarrReader>(files_);
  }

  [[nodiscard]] std::uint64_t stored_elements() const override {
    if (files_.present.empty()) return 0;
    const std::uint64_t each = element_count(files_.grid[0].extent);
    return files_.present.size() > info().count() / each ? info().count() : files_.present.size() * each;
  }

  void for_each_stored(const std::function<void(const Box&)>& visit) const override {
    for (const std::uint64_t number : files_.present) visit(files_.grid[number]);
  }

  [[nodiscard]] std::string encoding() const override {
    const Metadata& metadata = files_.metadata;
    return metadata.codecs.empty()
               ? ""
               : fmt::format("zarr {} {} {}", metadata.codecs.text(), metadata.order, metadata.fill);
  }

 private:
  ChunkFiles files_;
};

/// A chunk has the number of its strings, and then the length and the bytes of each.
std::vector<std::string_view> strings_in(Bytes chunk, std::uint64_t count) {
  const auto take = [&](std::size_t size) {
    if (size > chunk.size()) fail("a chunk of strings is truncated");
    return std::exchange(chunk, chunk.subspan(size)).data();
  };
  if (load<std::uint32_t>(take(4)) != count) fail("a chunk has another number of strings than its shape");
  std::vector<std::string_view> strings;
  while (strings.size() < count) {
    const auto length = load<std::uint32_t>(take(4));
    strings.emplace_back(reinterpret_cast<const char*>(take(length)), length);
  }
  return strings;
}

ArrayPtr all_strings(const ChunkFiles& files) {
  constexpr std::uint64_t kMaxStringsBytes = 256 << 20;
  const Shape& shape = files.info.shape;
  std::size_t width = std::max<std::size_t>(files.metadata.fill.size(), 1);
  const auto check_size = [&] {
    if (byte_count(shape, width + sizeof(std::string)) > kMaxStringsBytes)
      fail("has more strings than the limit of {}", size_text(kMaxStringsBytes));
  };
  check_size();
  std::vector<std::string> all(files.info.count(), files.metadata.fill);
  ChunkFetcher fetcher(files);
  const Grid chunks = Grid::aligned(whole(shape), files.info.chunk);
  for (std::uint64_t i = 0; i < chunks.size() && !all.empty(); ++i) {
    const Box box = chunks[i];
    const std::optional<Bytes> bytes = fetcher.decoded(box.start, kMaxStringsBytes, /*may_be_less=*/true);
    if (!bytes) continue;
    const std::vector<std::string_view> strings = strings_in(*bytes, element_count(files.info.chunk));
    const std::uint64_t first = flat_index(box.start, shape);
    StridedPair(box.extent, stored_strides(files, 1), row_major_strides(shape, 1), 1)
        .for_each_run([&](std::int64_t from, std::int64_t to, std::uint64_t count) {
          std::copy_n(strings.begin() + from, count, all.begin() + static_cast<std::int64_t>(first) + to);
        });
    for (const std::string_view text : strings) width = std::max(width, text.size());
    check_size();
  }
  std::string bytes;
  for (const std::string& text : all) bytes.append(text).append(width - text.size(), '\0');
  return held_array({.kind = DataType::Kind::String, .size = width}, shape, std::move(bytes));
}

}  // namespace

ArrayPtr open_array(const std::string& folder, const Metadata& metadata) {
  return with_file_in_errors(folder, [&]() -> ArrayPtr {
    if (!metadata.refusal.empty()) throw Error(metadata.refusal);
    ChunkFiles files(folder, metadata);
    return metadata.has_strings_of_any_length ? all_strings(files)
                                              : std::make_shared<ZarrArray>(std::move(files));
  });
}

}  // namespace assay::zarr
