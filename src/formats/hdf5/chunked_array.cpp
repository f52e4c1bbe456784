#include "formats/hdf5/chunked_array.hpp"

#include <fmt/ranges.h>

#include "core/chunked_reader.hpp"
#include "formats/hdf5/chunk_index.hpp"
#include "formats/hdf5/library_array.hpp"

namespace assay::hdf5 {
namespace {

class ChunkedArray : public Array {
 public:
  ChunkedArray(Dataset dataset, hid_t properties)
      : Array(dataset.info),
        dataset_(std::move(dataset)),
        pipeline_(properties),
        index_(*dataset_.object, info().shape, info().chunk) {
    unsigned options = 0;
    check(H5Pget_chunk_opts(properties, &options), "read the dataset's layout");
    edges_unfiltered_ = (options & H5D_CHUNK_DONT_FILTER_PARTIAL_CHUNKS) != 0;
    if (info().type.has_pointers() || !pipeline_.built_in()) pipeline_.prepare_library();
    if (pipeline_.empty() && !info().type.has_pointers() && !index_.has_locations()) check_unfiltered_sizes();
    if (const std::optional<Shape> hole = index_.first_hole(); hole && !info().type.has_pointers()) {
      const Shape one(hole->size(), 1);
      fill_.resize(info().type.size);
      dataset_.read({*hole, one}, one, fill_.data());
    }
  }

  [[nodiscard]] std::unique_ptr<Reader> reader(std::size_t heap_bytes) const override;

  [[nodiscard]] std::uint64_t stored_elements() const override {
    const auto& written = index_.written();
    if (!written) return info().count();
    const std::uint64_t per_chunk = element_count(index_.grid()[0].extent);
    return written->size() > info().count() / per_chunk ? info().count() : written->size() * per_chunk;
  }

  void for_each_stored(const std::function<void(const Box&)>& visit) const override {
    const auto& written = index_.written();
    if (!written) return visit(whole(info().shape));
    for (const std::uint64_t number : *written) visit(index_.grid()[number]);
  }

  /// Stored pointers are addresses within a file, so equal ones prove nothing.
  [[nodiscard]] std::string encoding() const override {
    if (pipeline_.empty() || info().type.has_pointers()) return {};
    return fmt::format("hdf5 {} {} {}", pipeline_.signature(), edges_unfiltered_,
                       std::string_view(reinterpret_cast<const char*>(fill_.data()), fill_.size()));
  }

 private:
  class ChunkReader;

  /// For a chunk without filters, libhdf5 gives the size that the chunk's shape implies, but reads the size
  /// that the index has. If they differ, part of the chunk is whatever was in memory.
  void check_unfiltered_sizes() const {
    if (index_.count() == 0) return;
    const LongWork summing_chunks;
    const std::uint64_t stored_bytes = H5Dget_storage_size(dataset_.id());
    const std::uint64_t chunk_bytes = byte_count(info().chunk, info().type.size);
    if (stored_bytes / index_.count() != chunk_bytes || stored_bytes % index_.count() != 0) {
      fail("it is damaged: its index has {} bytes in {} chunks, each of which should have {}", stored_bytes,
           index_.count(), chunk_bytes);
    }
  }

  Dataset dataset_;
  Pipeline pipeline_;
  ChunkIndex index_;
  bool edges_unfiltered_;
  /// The element that chunks which were never written hold, if there are any.
  std::vector<std::byte> fill_;
};

class ChunkedArray::ChunkReader : public ChunkedReader {
 public:
  explicit ChunkReader(const ChunkedArray& array)
      : ChunkedReader(array.info()),
        array_(array),
        chunk_bytes_(byte_count(array.info().chunk, array.info().type.size)) {}

  /// The stored bytes, then the mask of skipped filters.
  std::span<const std::byte> read_encoded(const Shape& start) override {
    if (!array_.index_.has(start)) return {};
    forget_chunk();
    return naming_chunk(start, [&] {
      const Stored stored = fetch(start);
      array_.pipeline_.verify_stored({stored_.data(), stored.size_bytes}, stored.skipped);
      std::memcpy(stored_.data() + stored.size_bytes, &stored.skipped, sizeof stored.skipped);
      return Bytes(stored_.data(), stored.size_bytes + sizeof stored.skipped);
    });
  }

 private:
  struct Stored {
    std::size_t size_bytes;
    std::uint32_t skipped;
  };

  template <class Work>
  auto naming_chunk(const Shape& start, Work work) const -> decltype(work()) {
    try {
      return work();
    } catch (const Error& error) {
      fail_in(array_.dataset_.path(), "the chunk at [{}]: {}", fmt::join(start, ","), error.what());
    }
  }

  Chunk load(const Shape& start) override {
    if (!array_.index_.has(start)) return {array_.fill_.data(), Chunk::Form::Uniform};
    return naming_chunk(start, [&]() -> Chunk {
      if (!array_.pipeline_.built_in()) {
        const Lock lock(array_.dataset_.path().c_str());
        const LongWork decoding;
        array_.dataset_.read(inside_array(start), array_.info().chunk, spare_.reserve(chunk_bytes_));
        return {spare_.data()};
      }
      const Stored stored = fetch(start);
      const auto [data, shuffled] = array_.pipeline_.decode(
          stored_, stored.size_bytes, spare_, stored.skipped, chunk_bytes_, array_.info().type.size);
      return {data, shuffled ? Chunk::Form::Shuffled : Chunk::Form::Plain};
    });
  }

  Stored fetch(const Shape& start) {
    const ChunkLocation* location = array_.index_.location_of(start);
    Stored stored = location != nullptr ? fetch_from_file(*location) : fetch_from_library(start);
    if (array_.edges_unfiltered_ && inside_array(start).extent != array_.info().chunk)
      stored.skipped = ~std::uint32_t{0};
    return stored;
  }

  [[nodiscard]] const File& file() const { return *array_.dataset_.object->container->file(); }

  std::byte* room_for(std::uint64_t size_bytes) {
    if (size_bytes == 0 || size_bytes > file().size()) fail("it is damaged: it claims {} bytes", size_bytes);
    // Room for a whole chunk, where that is small, saves growing the buffer for each slightly larger one.
    return stored_.reserve(
        std::max(size_bytes + sizeof(Stored::skipped), std::min(chunk_bytes_, kRoomyBytes)));
  }

  Stored fetch_from_file(const ChunkLocation& location) {
    file().read(location.address, {room_for(location.size_bytes), location.size_bytes});
    return {location.size_bytes, location.skipped};
  }

  Stored fetch_from_library(const Shape& start) {
    const Dataset& dataset = array_.dataset_;
    const Dims offset = to_dims(start);
    const Lock lock(dataset.path().c_str());
    hsize_t size = 0;
    check(H5Dget_chunk_storage_size(dataset.id(), offset.data(), &size), "find it");
    Stored stored{size, 0};
    std::byte* bytes = room_for(size);
#if H5_VERSION_GE(2, 0, 0)
    std::size_t capacity = stored.size_bytes;
    check(H5Dread_chunk2(dataset.id(), H5P_DEFAULT, offset.data(), &stored.skipped, bytes, &capacity),
          "read it");
#else
    check(H5Dread_chunk(dataset.id(), H5P_DEFAULT, offset.data(), &stored.skipped, bytes), "read it");
#endif
    return stored;
  }

  static constexpr std::size_t kRoomyBytes = 16 << 20;

  const ChunkedArray& array_;
  std::size_t chunk_bytes_;
  Buffer stored_;
  Buffer spare_;
};

std::unique_ptr<Reader> ChunkedArray::reader(std::size_t heap_bytes) const {
  if (info().type.has_pointers()) return library_reader(dataset_, heap_bytes);
  return std::make_unique<ChunkReader>(*this);
}

}  // namespace

std::unique_ptr<Array> open_chunked(Dataset dataset, hid_t creation_properties) {
  dataset.info.chunk = chunk_shape(creation_properties, dataset.info.shape);
  return std::make_unique<ChunkedArray>(std::move(dataset), creation_properties);
}

}  // namespace assay::hdf5
