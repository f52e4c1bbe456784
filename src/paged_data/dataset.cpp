#include <algorithm>
#include <assay/paged/pages.hpp>
#include <unordered_map>

#include "core/derived_array.hpp"
#include "core/fail.hpp"
#include "core/flat_array.hpp"
#include "formats/open.hpp"
#include "paged/backing.hpp"
#include "paged/cache.hpp"
#include "paged/file_store.hpp"
#include "paged/pool.hpp"
#include "paged_data/elements.hpp"

namespace assay {
namespace paged {
namespace {

/// For unpacking a compressed member of an archive; a larger one goes to a file.
constexpr std::uint64_t kPreparingBytes = 8 << 20;

/// The largest box that starts at a flat index and holds only the next `count` elements.
Box box_from(std::uint64_t first, std::uint64_t count, const Shape& shape) {
  Box box{coordinates_of(first, shape), Shape(shape.size(), 1)};
  for (std::size_t axis = shape.size(); axis-- > 0; count /= shape[axis]) {
    box.extent[axis] = std::min(count, shape[axis] - box.start[axis]);
    if (box.extent[axis] < shape[axis]) break;
  }
  return box;
}

/// A page can cross a whole row of chunks, and the next page the same ones. So each is decoded once, when it
/// is first needed, into a sparse file.
class Unchunked {
 public:
  Unchunked(ArrayPtr array, const std::string& folder)
      : array_(std::move(array)),
        reader_(array_->reader(0)),
        chunks_(Grid::aligned(whole(array_->info().shape), array_->info().chunk)),
        file_(File::unnamed_in(folder)) {}

  void read(const Box& box, std::byte* dense) {
    const ArrayInfo& info = array_->info();
    const Grid parts = Grid::aligned(box, info.chunk);
    for (std::uint64_t part = 0; part < parts.size(); ++part)
      decode(chunks_.number_of_cell_at(parts[part].start));
    for_each_flat_run(box, info.shape, info.type.size,
                      [&](std::uint64_t from, std::size_t to, std::size_t bytes) {
                        file_->read(from, {dense + to, bytes});
                      });
  }

 private:
  void decode(std::uint64_t number) {
    const std::scoped_lock lock(mutex_);
    std::uint64_t& marks = decoded_[number / 64];
    if ((marks >> number % 64 & 1) != 0) return;
    const Box chunk = chunks_[number];
    write_flat(*file_, 0, {array_->info().type, array_->info().shape}, chunk, reader_->read(chunk));
    marks |= std::uint64_t{1} << number % 64;
  }

  ArrayPtr array_;
  std::unique_ptr<Reader> reader_;
  Grid chunks_;
  std::shared_ptr<File> file_;
  std::mutex mutex_;
  /// A bit for each chunk.
  std::unordered_map<std::uint64_t, std::uint64_t> decoded_;
};

ArrayPtr in_row_order(const ArrayPtr& array, const std::string& folder) {
  const ArrayInfo& info = array->info();
  if (info.chunk.empty() || info.count() == 0 || info.type.has_pointers()) return array;
  return derived({info.type, info.shape}, {},
                 [unchunked = std::make_shared<Unchunked>(array, folder), size = info.type.size](
                     const Box& box, const auto& /*inputs*/, Buffer& buffer) {
                   std::byte* dense = buffer.reserve(byte_count(box.extent, size));
                   unchunked->read(box, dense);
                   return dense;
                 });
}

class DatasetPages final : public PageSource {
 public:
  DatasetPages(std::string name, ArrayPtr array, const Geometry& geometry)
      : name_(std::move(name)), array_(std::move(array)), geometry_(geometry) {}

  void read(const PageRange& run, const ConsumeBytes& take) override {
    const std::size_t size = geometry_.element_bytes;
    std::uint64_t first = (run.page << geometry_.page_shift) + run.offset_bytes / size;
    const std::uint64_t end = first + run.size_bytes / size;
    with_file_in_errors(name_, [&] {
      const auto reader = readers_.borrow([&] { return array_->reader(0); });
      while (first < end) {
        const Box box = box_from(first, end - first, array_->info().shape);
        take({reader->read(box), byte_count(box.extent, size)});
        first += element_count(box.extent);
      }
    });
  }

  [[nodiscard]] std::string location() const override { return name_; }

 private:
  std::string name_;
  ArrayPtr array_;
  Geometry geometry_;
  Pool<Reader> readers_;
};

std::shared_ptr<Cache> open_dataset(const std::string& dataset, std::optional<ElementType> type,
                                    std::size_t element_bytes, const void* missing, PagedOptions options) {
  const std::shared_ptr<Source> source = InputPath(dataset).open();
  if (source->kind() != Source::Kind::Array)
    fail_in(dataset, "is not one array; name one as FILE:/path, from those that `assay ls` lists");
  const ArrayPtr array = with_file_in_errors(dataset, [&] {
    const ArrayPtr stored = source->array();
    ArrayPtr elements =
        as_elements(in_row_order(stored, folder_or_temporary(options.folder)), type, element_bytes,
                    {static_cast<const std::byte*>(missing), missing != nullptr ? element_bytes : 0});
    stored->prepare(kPreparingBytes);
    return elements;
  });
  const std::uint64_t size = source->info().count();
  const Geometry geometry = make_geometry(size, element_bytes, options.cache_bytes, options.page_bytes);
  // Devices would set room aside for changes to every page.
  if (options.backing == Backing::Automatic) options.backing = Backing::File;
  return std::make_shared<Cache>(geometry, source->info().shapeless ? Shape{0} : array->info().shape,
                                 make_store(geometry, options),
                                 std::make_unique<DatasetPages>(dataset, array, geometry));
}

}  // namespace
}  // namespace paged

detail::Pages::Pages(const std::string& dataset, std::optional<ElementType> type, std::size_t element_bytes,
                     const void* missing, const PagedOptions& options)
    : Pages(paged::open_dataset(dataset, type, element_bytes, missing, options)) {}

}  // namespace assay
