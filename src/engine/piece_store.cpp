#include "engine/piece_store.hpp"

#include <filesystem>

#include "core/buffer.hpp"
#include "core/flat_array.hpp"

namespace assay {
namespace {

constexpr std::uint64_t kKeptInMemoryBytes = 16 << 20;
constexpr std::uint64_t kSliceBytes = 512 << 10;

}  // namespace

ArrayPtr PieceStore::keep(const ArrayPtr& array) {
  if (!array) return nullptr;
  const ArrayInfo info{array->info().type, array->info().shape};
  const std::size_t size = info.type.size;
  const std::uint64_t size_bytes = byte_count(info.shape, size);
  const std::unique_ptr<Reader> reader = array->reader(0);
  const Grid slices = slices_of(whole(info.shape), size, kSliceBytes);
  if (memory_bytes_ + size_bytes <= kKeptInMemoryBytes) {
    memory_bytes_ += size_bytes;
    const auto copy = std::make_shared<Buffer>();
    std::byte* data = copy->reserve(size_bytes);
    for (std::uint64_t i = 0; i < slices.size(); ++i) {
      const Box slice = slices[i];
      std::memcpy(data + flat_index(slice.start, info.shape) * size, reader->read(slice),
                  byte_count(slice.extent, size));
    }
    return dense_array(info.type, info.shape, data, copy);
  }
  if (!file_)
    file_ = File::unnamed_in(folder_.empty() ? std::filesystem::temp_directory_path().string() : folder_);
  const std::uint64_t offset = std::exchange(file_bytes_, file_bytes_ + size_bytes);
  for (std::uint64_t i = 0; i < slices.size(); ++i)
    write_flat(*file_, offset, info, slices[i], reader->read(slices[i]));
  return std::make_shared<FlatArray>(info, std::vector<Segment>{{file_, offset, size_bytes}});
}

Piece PieceStore::keep(Piece piece) {
  for (ArrayPtr* array : {&piece.values, &piece.mask, &piece.ids, &piece.expected}) *array = keep(*array);
  piece.block = nullptr;
  return piece;
}

void PieceStore::clear() {
  memory_bytes_ = 0;
  file_bytes_ = 0;
  file_.reset();
  held_ = {};
}

}  // namespace assay
