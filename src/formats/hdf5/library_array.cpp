#include "formats/hdf5/library_array.hpp"

#include "core/buffer.hpp"
#include "core/memory_array.hpp"
#include "formats/hdf5/heap.hpp"
#include "formats/hdf5/types.hpp"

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

std::unique_ptr<Array> read_attribute(const Object& owner, const std::string& name) {
  constexpr std::string_view kAction = "read the attribute";
  const Handle attribute(H5Aopen(owner.id, name.c_str(), H5P_DEFAULT), kAction);
  const Handle type(H5Aget_type(attribute), kAction);
  ArrayInfo info = describe_array(type, Handle(H5Aget_space(attribute), kAction));
  if (info.count() > owner.container->file()->size())
    fail("the attribute is damaged: it is larger than its file");

  struct Values {
    std::vector<std::byte> elements;
    Heap heap;
  };
  const auto values = std::make_shared<Values>();
  values->elements.resize(info.count() * info.type.size);
  std::byte* elements = values->elements.data();
  if (info.count() > 0) {
    check(H5Aread(attribute, type, elements), kAction);
    values->heap.adopt(info.type, elements, info.count());
    values->heap.resolve_references(*owner.container, info.type, elements, info.count());
  }
  Strides strides = row_major_strides(info.shape, info.type.size);
  Shape origin(info.shape.size(), 0);
  return std::make_unique<MemoryArray>(std::move(info), elements, std::move(origin), std::move(strides),
                                       values);
}

}  // namespace assay::hdf5
