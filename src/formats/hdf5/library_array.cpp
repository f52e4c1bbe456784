#include "formats/hdf5/library_array.hpp"

#include "core/buffer.hpp"
#include "formats/hdf5/heap.hpp"

namespace assay::hdf5 {
namespace {

class LibraryReader : public Reader {
 public:
  LibraryReader(const Dataset& dataset, std::size_t heap_bytes)
      : dataset_(dataset), heap_bytes_(heap_bytes) {}

  const std::byte* read(const Box& box) override {
    const DataType& type = dataset_.info.type;
    const std::uint64_t count = element_count(box.extent);
    if (count > too_many_ / 2 && count > 1 && !retry_larger()) throw BoxTooLarge();
    std::byte* elements = buffer_.reserve(count * type.size);
    heap_.reset(count == 1 ? SIZE_MAX : heap_bytes_);
    try {
      locked(dataset_.path(), [&] {
        dataset_.read(box, box.extent, elements, heap_.transfer_properties());
        heap_.resolve_references(*dataset_.object->container, type, elements, count);
      });
    } catch (const Error&) {
      if (!heap_.overflowed()) throw;
    }
    if (!heap_.overflowed()) return elements;
    too_many_ = count + 1;
    throw BoxTooLarge();
  }

 private:
  /// A read that overflows is wasted, so sizes near the last such one are mostly refused unread.
  bool retry_larger() {
    constexpr unsigned kRefusals = 64;
    if (++refusals_ % kRefusals != 0) return false;
    too_many_ *= 2;
    return true;
  }

  const Dataset& dataset_;
  std::size_t heap_bytes_;
  Buffer buffer_;
  Heap heap_;
  std::uint64_t too_many_ = UINT64_MAX;
  unsigned refusals_ = 0;
};

class UnchunkedArray : public Array {
 public:
  UnchunkedArray(Dataset dataset, bool written)
      : Array(dataset.info), dataset_(std::move(dataset)), written_(written) {}

  [[nodiscard]] std::unique_ptr<Reader> reader(std::size_t heap_bytes) const override {
    return library_reader(dataset_, heap_bytes);
  }

  [[nodiscard]] std::uint64_t stored_elements() const override { return written_ ? info().count() : 0; }

  void for_each_stored(const std::function<void(const Box&)>& visit) const override {
    if (written_) visit(whole(info().shape));
  }

 private:
  Dataset dataset_;
  bool written_;
};

}  // namespace

std::unique_ptr<Reader> library_reader(const Dataset& dataset, std::size_t heap_bytes) {
  return std::make_unique<LibraryReader>(dataset, heap_bytes);
}

std::unique_ptr<Array> open_unchunked(Dataset dataset) {
  H5D_space_status_t status{};
  if (dataset.info.count() > 0)
    check(H5Dget_space_status(dataset.id(), &status), "read the dataset's layout");
  const bool written = dataset.info.count() > 0 && status != H5D_SPACE_STATUS_NOT_ALLOCATED;
  if (written && !dataset.info.type.has_pointers() &&
      H5Dget_storage_size(dataset.id()) < byte_count(dataset.info.shape, dataset.info.type.size)) {
    fail("it is damaged: its storage is smaller than its shape");
  }
  return std::make_unique<UnchunkedArray>(std::move(dataset), written);
}

}  // namespace assay::hdf5
