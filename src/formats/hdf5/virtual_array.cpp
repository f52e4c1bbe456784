#include "formats/hdf5/virtual_array.hpp"

#include <algorithm>
#include <deque>

#include "core/chunked_reader.hpp"
#include "formats/hdf5/virtual_mappings.hpp"

namespace assay::hdf5 {
namespace {

constexpr std::string_view kAssemble = "assemble the virtual dataset";
constexpr int kMaxVirtualDepth = 8;
/// Sources are opened as needed, since there can be more of them than a process may have open.
constexpr std::size_t kOpenSources = 8;
/// The size of the pieces that are assembled at once, unless the sources' chunks are larger.
constexpr std::uint64_t kPieceBytes = 2 << 20;

struct OpenSource {
  std::string key;
  std::unique_ptr<Array> array;
  Handle type;
};

Handle bytes_type(std::size_t size) { return {H5Tcreate(H5T_OPAQUE, size), kAssemble}; }

/// Pieces follow the first mapping and its source's chunks, as most virtual datasets repeat one pattern.
Shape piece_shape(const ArrayInfo& info, const Shape& mapped, const Shape& source_chunk) {
  Shape piece(info.shape.size(), 1);
  for (std::size_t back = 1; back <= std::min(piece.size(), source_chunk.size()); ++back) {
    piece[piece.size() - back] =
        std::min(source_chunk[source_chunk.size() - back], mapped[piece.size() - back]);
  }
  for (std::size_t axis = piece.size(); axis-- > 0;) {
    const std::uint64_t factor = std::max<std::uint64_t>(kPieceBytes / byte_count(piece, info.type.size), 1);
    piece[axis] = std::min(piece[axis] * factor, mapped[axis]);
  }
  return piece;
}

class VirtualArray : public Array {
 public:
  VirtualArray(Dataset dataset, std::vector<Mapping> mappings, std::vector<std::byte> fill, int depth)
      : Array(dataset.info),
        dataset_(std::move(dataset)),
        mappings_(std::move(mappings)),
        fill_(std::move(fill)),
        depth_(depth) {}

  [[nodiscard]] std::unique_ptr<Reader> reader(std::size_t heap_bytes) const override;

  [[nodiscard]] std::uint64_t stored_elements() const override {
    std::uint64_t count = 0;
    for (const Mapping& mapping : mappings_)
      count = std::min(count + element_count(mapping.bounds.extent), info().count());
    return count;
  }

  void for_each_stored(const std::function<void(const Box&)>& visit) const override {
    for (const Mapping& mapping : mappings_) visit(mapping.bounds);
  }

  /// Call under the lock.
  [[nodiscard]] std::shared_ptr<const OpenSource> source_of(const Mapping& mapping) const {
    const std::string key = mapping.file + '\0' + mapping.dataset;
    for (const auto& source : open_) {
      if (source->key == key) return source;
    }
    Dataset dataset = open_source(dataset_, mapping.file, mapping.dataset);
    const std::string path = dataset.path();
    Handle type(H5Tcopy(dataset.type), kAssemble);
    std::unique_ptr<Array> array =
        with_file_in_errors(path, [&] { return open_array(std::move(dataset), depth_ + 1); });
    if (open_.size() == kOpenSources) open_.pop_front();
    return open_.emplace_back(
        std::make_shared<OpenSource>(OpenSource{key, std::move(array), std::move(type)}));
  }

 private:
  friend class Assembler;

  Dataset dataset_;
  std::vector<Mapping> mappings_;
  std::vector<std::byte> fill_;
  int depth_;
  /// Guarded by the lock.
  mutable std::deque<std::shared_ptr<const OpenSource>> open_;
};

/// Fills one box at a time from the sources.
class Assembler {
 public:
  Assembler(const VirtualArray& array, std::size_t heap_bytes)
      : array_(array), type_(array.info().type), heap_bytes_(heap_bytes) {}

  /// Puts `box` in the corner of a dense array of `memory_shape`, which is valid until the next call.
  const std::byte* assemble(const Box& box, const Shape& memory_shape) {
    if (type_.has_pointers()) readers_.clear();
    origin_ = box.start;
    memory_shape_ = memory_shape;
    std::byte* memory = memory_.reserve(byte_count(memory_shape, type_.size));
    copy_box(box.extent, type_.size, array_.fill_.data(), Strides(box.extent.size(), 0), memory,
             row_major_strides(memory_shape, type_.size));
    for (const Mapping& mapping : array_.mappings_) {
      if (overlap(box, mapping.bounds))
        with_file_in_errors(path(), [&] { add(mapping, intersection(box, mapping.bounds)); });
    }
    return memory;
  }

 private:
  struct SourceReader {
    std::shared_ptr<const OpenSource> source;
    std::unique_ptr<Reader> reader;
  };

  /// Which elements of a source go where in memory, in the order of both selections.
  struct Transfer {
    Handle from;
    Handle to;
    std::uint64_t count = 0;
    Box from_bounds = {};
    Box to_bounds = {};
  };

  [[nodiscard]] const std::string& path() const { return array_.dataset_.path(); }

  [[nodiscard]] Transfer project(const Mapping& mapping, const Box& part) const {
    const Lock lock(path().c_str());
    const LongWork selecting;
    Box in_memory = part;
    for (std::size_t axis = 0; axis < origin_.size(); ++axis) in_memory.start[axis] -= origin_[axis];
    const Handle wanted = make_space(array_.info().shape, part);
    Transfer transfer{
        {H5Sselect_project_intersection(mapping.target, mapping.source, wanted), kAssemble},
        {H5Sselect_project_intersection(wanted, make_space(memory_shape_, in_memory), mapping.target),
         kAssemble}};
    transfer.count = selected_count(transfer.from);
    if (transfer.count != selected_count(transfer.to)) fail("libhdf5 maps its selections inconsistently");
    if (transfer.count > 0) {
      transfer.from_bounds = bounds_of(transfer.from);
      transfer.to_bounds = bounds_of(transfer.to);
    }
    return transfer;
  }

  void add(const Mapping& mapping, const Box& part) {
    const Transfer transfer = project(mapping, part);
    if (transfer.count == 0) return;
    const std::uint64_t spanned = element_count(transfer.from_bounds.extent);
    if (spanned > transfer.count && spanned > 2 * kPieceBytes / type_.size) {
      const auto [low, high] = halves(part);
      add(mapping, low);
      return add(mapping, high);
    }

    const SourceReader& from = reader_for(mapping);
    const std::byte* elements = from.reader->read(transfer.from_bounds);
    const DataType& stored = from.source->array->info().type;
    if (spanned > transfer.count || stored != type_) elements = gather(transfer, elements, *from.source);
    if (element_count(transfer.to_bounds.extent) > transfer.count) return scatter(transfer, elements);
    const Strides strides = row_major_strides(memory_shape_, type_.size);
    const Box& to = transfer.to_bounds;
    copy_box(to.extent, type_.size, elements, row_major_strides(to.extent, type_.size),
             memory_.data() + offset_of(to.start, Shape(to.start.size(), 0), strides), strides);
  }

  /// Variable-length data lives in its reader, so each read of it keeps one until the box is done with.
  const SourceReader& reader_for(const Mapping& mapping) {
    const std::shared_ptr<const OpenSource> source =
        locked(path(), [&] { return array_.source_of(mapping); });
    if (!type_.has_pointers()) {
      if (!readers_.empty() && readers_.back().source == source) return readers_.back();
      readers_.clear();
    }
    return readers_.emplace_back(SourceReader{source, source->array->reader(heap_bytes_)});
  }

  /// The selected elements of the box around them, end to end and in the virtual dataset's type.
  const std::byte* gather(const Transfer& transfer, const std::byte* box, const OpenSource& source) {
    const Lock lock(path().c_str());
    const DataType& stored = source.array->info().type;
    const std::size_t size_bytes = transfer.count * std::max(stored.size, type_.size);
    std::byte* elements = gathered_.reserve(size_bytes);
    const LongWork selecting;
    const Handle selection(
        H5Sselect_project_intersection(make_space(source.array->info().shape, transfer.from_bounds),
                                       make_space(transfer.from_bounds.extent), transfer.from),
        kAssemble);
    check(H5Dgather(selection, box, bytes_type(stored.size), size_bytes, elements, nullptr, nullptr),
          kAssemble);
    if (stored == type_) return elements;
    if (stored.has_pointers() || type_.has_pointers()) {
      fail("it holds {}, but a virtual source holds {}", type_.name(), stored.name());
    }
    std::vector<std::byte> background(size_bytes);
    check(H5Tconvert(source.type, array_.dataset_.type, transfer.count, elements, background.data(),
                     H5P_DEFAULT),
          "convert a virtual source's type");
    return elements;
  }

  void scatter(const Transfer& transfer, const std::byte* elements) {
    const Lock lock(path().c_str());
    Bytes all(elements, transfer.count * type_.size);
    const auto supply = [](const void** data, std::size_t* size_bytes, void* bytes) -> herr_t {
      *data = static_cast<Bytes*>(bytes)->data();
      *size_bytes = static_cast<Bytes*>(bytes)->size();
      return 0;
    };
    check(H5Dscatter(supply, &all, bytes_type(type_.size), transfer.to, memory_.data()), kAssemble);
  }

  const VirtualArray& array_;
  const DataType& type_;
  std::size_t heap_bytes_;
  Shape origin_;
  Shape memory_shape_;
  Buffer memory_;
  Buffer gathered_;
  std::vector<SourceReader> readers_;
};

class PieceReader : public ChunkedReader {
 public:
  explicit PieceReader(const VirtualArray& array)
      : ChunkedReader(array.info()), piece_(array.info().chunk), assembler_(array, 0) {}

 private:
  Chunk load(const Shape& start) override { return {assembler_.assemble(inside_array(start), piece_)}; }

  const Shape& piece_;
  Assembler assembler_;
};

class BoxReader : public Reader {
 public:
  BoxReader(const VirtualArray& array, std::size_t heap_bytes) : assembler_(array, heap_bytes) {}

  const std::byte* read(const Box& box) override { return assembler_.assemble(box, box.extent); }

 private:
  Assembler assembler_;
};

std::unique_ptr<Reader> VirtualArray::reader(std::size_t heap_bytes) const {
  if (info().chunk.empty()) return std::make_unique<BoxReader>(*this, heap_bytes);
  return std::make_unique<PieceReader>(*this);
}

}  // namespace

std::unique_ptr<Array> open_virtual(Dataset dataset, hid_t creation_properties, int depth) {
  if (depth >= kMaxVirtualDepth)
    fail("its virtual sources form a cycle, or nest deeper than the limit of {}", kMaxVirtualDepth);
  const LongWork selecting;
  std::vector<Mapping> mappings = resolve_mappings(dataset, creation_properties);
  ArrayInfo& info = dataset.info;

  std::vector<std::byte> fill(info.type.size);
  H5D_fill_value_t fill_status{};
  check(H5Pfill_value_defined(creation_properties, &fill_status), kAssemble);
  if (fill_status == H5D_FILL_VALUE_USER_DEFINED) {
    if (info.type.has_pointers())
      fail("it is virtual and has a variable-length fill value, which Assay does not read");
    check(H5Pget_fill_value(creation_properties, dataset.type, fill.data()), kAssemble);
  }

  if (!mappings.empty() && !info.shape.empty() && !info.type.has_pointers()) {
    const Mapping& first = mappings.front();
    const Shape source_chunk =
        open_array(open_source(dataset, first.file, first.dataset), depth + 1)->info().chunk;
    info.chunk = piece_shape(info, first.bounds.extent, source_chunk);
  }
  return std::make_unique<VirtualArray>(std::move(dataset), std::move(mappings), std::move(fill), depth);
}

}  // namespace assay::hdf5
