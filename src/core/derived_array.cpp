#include "core/derived_array.hpp"

#include <algorithm>
#include <mutex>
#include <numeric>
#include <optional>

#include "core/chunked_reader.hpp"
#include "core/memory_array.hpp"

namespace assay {
namespace {

/// For an array that nobody prepared.
constexpr std::uint64_t kModestMemoryBytes = 16 << 20;
constexpr std::uint64_t kSlabBytes = 1 << 20;

class Derived : public Array {
 public:
  Derived(ArrayInfo info, std::vector<ArrayPtr> inputs, Derivation derivation)
      : Array(std::move(info)), inputs_(std::move(inputs)), derivation_(std::move(derivation)) {}

  [[nodiscard]] std::unique_ptr<Reader> reader(std::size_t heap_bytes) const override {
    auto reader = std::make_unique<DerivedReader>(derivation_);
    for (const ArrayPtr& input : inputs_) reader->inputs.push_back(input->reader(heap_bytes));
    return reader;
  }

  [[nodiscard]] bool needs_preparing() const override {
    return std::any_of(inputs_.begin(), inputs_.end(), std::mem_fn(&Array::needs_preparing));
  }
  void prepare(std::uint64_t memory_bytes) const override {
    for (const ArrayPtr& input : inputs_) input->prepare(memory_bytes);
  }

 private:
  struct DerivedReader : Reader {
    explicit DerivedReader(const Derivation& given) : derivation(given) {}
    const std::byte* read(const Box& box) override { return derivation(box, inputs, buffer); }

    const Derivation& derivation;
    std::vector<std::unique_ptr<Reader>> inputs;
    Buffer buffer;
  };

  std::vector<ArrayPtr> inputs_;
  Derivation derivation_;
};

class Deferred : public Array {
 public:
  Deferred(ArrayInfo info, std::function<ArrayPtr(std::uint64_t)> make)
      : Array(std::move(info)), make_(std::move(make)) {}

  [[nodiscard]] std::unique_ptr<Reader> reader(std::size_t heap_bytes) const override {
    prepare(kModestMemoryBytes);
    return made_->reader(heap_bytes);
  }
  [[nodiscard]] bool needs_preparing() const override { return true; }
  void prepare(std::uint64_t memory_bytes) const override {
    const std::scoped_lock lock(mutex_);
    if (!made_) made_ = make_(memory_bytes);
  }

 private:
  std::function<ArrayPtr(std::uint64_t)> make_;
  mutable std::mutex mutex_;
  mutable ArrayPtr made_;
};

class InChunks : public ForwardingArray {
 public:
  using ForwardingArray::ForwardingArray;

  [[nodiscard]] std::unique_ptr<Reader> reader(std::size_t heap_bytes) const override {
    return std::make_unique<WholeChunks>(info(), ForwardingArray::reader(heap_bytes));
  }
  [[nodiscard]] std::string encoding() const override { return {}; }

 private:
  struct WholeChunks : ChunkedReader {
    WholeChunks(const ArrayInfo& given, std::unique_ptr<Reader> reader)
        : ChunkedReader(given), info(given), inner(std::move(reader)) {}

    Chunk load(const Shape& start) override {
      const Box box = inside_array(start);
      const std::byte* dense = inner->read(box);
      const std::size_t size = info.type.size;
      const Strides strides = row_major_strides(info.chunk, size);
      if (is_dense(box.extent, strides, size)) return {dense};
      copy_box(box.extent, size, dense, row_major_strides(box.extent, size),
               edge.reserve(byte_count(info.chunk, size)), strides);
      return {edge.data()};
    }

    const ArrayInfo& info;
    std::unique_ptr<Reader> inner;
    Buffer edge;
  };
};

template <class T>
std::vector<T> permuted(const std::vector<T>& values, const std::vector<std::size_t>& axes) {
  std::vector<T> result(axes.size());
  for (std::size_t i = 0; i < axes.size(); ++i) result[i] = values[axes[i]];
  return result;
}

/// A view whose stored boxes are another array's, moved. `move` gives nothing for a box that the view leaves
/// out.
class StoredAs : public ForwardingArray {
 public:
  using Move = std::function<std::optional<Box>(const Box&)>;

  StoredAs(const ArrayPtr& view, ArrayPtr stored, Move move)
      : ForwardingArray(view), stored_(std::move(stored)), move_(std::move(move)) {}

  [[nodiscard]] std::uint64_t stored_elements() const override {
    return std::min(stored_->stored_elements(), info().count());
  }
  void for_each_stored(const std::function<void(const Box&)>& visit) const override {
    stored_->for_each_stored([&](const Box& box) {
      if (const std::optional<Box> moved = move_(box)) visit(*moved);
    });
  }

 private:
  ArrayPtr stored_;
  Move move_;
};

ArrayPtr stored_as(ArrayPtr view, const ArrayPtr& stored, StoredAs::Move move) {
  if (view == stored || stored->stored_elements() >= stored->info().count()) return view;
  return std::make_shared<StoredAs>(view, stored, std::move(move));
}

class Shifted : public Derived {
 public:
  /// `shift` is added to coordinates, and wraps around to subtract.
  Shifted(ArrayInfo info, const ArrayPtr& array, Shape shift)
      : Derived(std::move(info), {array}, nullptr), array_(*array), shift_(std::move(shift)) {}

  [[nodiscard]] std::unique_ptr<Reader> reader(std::size_t heap_bytes) const override {
    return std::make_unique<ShiftedReader>(shift_, array_.reader(heap_bytes));
  }

 private:
  struct ShiftedReader : Reader {
    ShiftedReader(const Shape& given, std::unique_ptr<Reader> reader)
        : shift(given), inner(std::move(reader)) {}
    const std::byte* read(const Box& box) override { return inner->read(moved(box)); }
    void expect(const Box& region) override { inner->expect(moved(region)); }

    [[nodiscard]] Box moved(Box box) const {
      for (std::size_t axis = 0; axis < shift.size(); ++axis) box.start[axis] += shift[axis];
      return box;
    }

    const Shape& shift;
    std::unique_ptr<Reader> inner;
  };

  const Array& array_;
  Shape shift_;
};

ArrayPtr shifted(ArrayPtr array, const Shape& shift, const Shape& shape) {
  if (array->info().shape == shape) return array;
  ArrayInfo info = array->info();
  info.shape = shape;
  return std::make_shared<Shifted>(std::move(info), array, shift);
}

}  // namespace

ArrayPtr derived(ArrayInfo info, std::vector<ArrayPtr> inputs, Derivation derivation) {
  return std::make_shared<Derived>(std::move(info), std::move(inputs), std::move(derivation));
}

ArrayPtr cropped(const ArrayPtr& array, const Box& box) {
  return stored_as(shifted(array, box.start, box.extent), array,
                   [box](const Box& stored) -> std::optional<Box> {
                     if (!overlap(stored, box)) return std::nullopt;
                     Box inside = intersection(stored, box);
                     for (std::size_t axis = 0; axis < box.start.size(); ++axis)
                       inside.start[axis] -= box.start[axis];
                     return inside;
                   });
}

ArrayPtr embedded_at(ArrayPtr array, const Shape& start, const Shape& shape) {
  Shape back = start;
  for (std::uint64_t& coordinate : back) coordinate = -coordinate;
  return shifted(std::move(array), back, shape);
}

std::unique_ptr<Array> located(const ArrayPtr& array, Locator locator) {
  struct Located : ForwardingArray {
    Located(const ArrayPtr& inner, Locator given) : ForwardingArray(inner), locator(std::move(given)) {}
    [[nodiscard]] Location locate(Shape index) const override { return locator(std::move(index)); }

    Locator locator;
  };
  return std::make_unique<Located>(array, std::move(locator));
}

ArrayPtr in_place_of(const ArrayPtr& original, const ArrayPtr& values) {
  struct Replacement : ForwardingArray {
    Replacement(const ArrayPtr& inner, ArrayPtr given) : ForwardingArray(inner), replaced(std::move(given)) {}
    [[nodiscard]] Location locate(Shape index) const override { return replaced->locate(std::move(index)); }
    [[nodiscard]] ArrayPtr row_ids() const override { return replaced->row_ids(); }

    ArrayPtr replaced;
  };
  return std::make_shared<Replacement>(values, original);
}

ArrayPtr deferred(ArrayInfo info, std::function<ArrayPtr(std::uint64_t)> make) {
  return std::make_shared<Deferred>(std::move(info), std::move(make));
}

ArrayPtr transposed(const ArrayPtr& array, const std::vector<std::size_t>& axes) {
  if (std::is_sorted(axes.begin(), axes.end())) return array;
  const ArrayInfo& stored = array->info();
  std::vector<std::size_t> back(axes.size());
  for (std::size_t i = 0; i < axes.size(); ++i) back[axes[i]] = i;
  ArrayInfo info{.type = stored.type, .shape = permuted(stored.shape, axes), .order = stored.order};
  if (!stored.chunk.empty()) info.chunk = permuted(stored.chunk, axes);
  const bool is_flat_file = stored.chunk.empty() && stored.order != StorageOrder::Any;
  const bool reverses = std::is_sorted(axes.rbegin(), axes.rend());
  if (is_flat_file && reverses)
    info.order = stored.order == StorageOrder::RowMajor ? StorageOrder::ColumnMajor : StorageOrder::RowMajor;

  const std::size_t size = stored.type.size;
  ArrayPtr result = derived(info, {array}, [=](const Box& box, const auto& inputs, Buffer& buffer) {
    const Box source{permuted(box.start, back), permuted(box.extent, back)};
    std::byte* dense = buffer.reserve(byte_count(box.extent, size));
    copy_box(box.extent, size, inputs[0]->read(source),
             permuted(row_major_strides(source.extent, size), axes), dense,
             row_major_strides(box.extent, size));
    return dense;
  });
  if (is_flat_file && !reverses && stored.count() > 0) {
    const Shape slab = grow(Shape(axes.size(), 1), stored.shape, divide_up(kSlabBytes, size), stored.order);
    result = in_chunks(result, permuted(slab, axes));
  }
  result = stored_as(result, array, [axes](const Box& box) {
    return Box{permuted(box.start, axes), permuted(box.extent, axes)};
  });
  return located(in_place_of(array, result),
                 [array, back](const Shape& index) { return array->locate(permuted(index, back)); });
}

ArrayPtr in_chunks(ArrayPtr array, const Shape& chunk) {
  ArrayInfo info = array->info();
  // Variable-length data must stay free to be read in smaller boxes.
  if (chunk.empty() || info.type.has_pointers() || info.count() == 0) return array;
  info.chunk = intersection(whole(chunk), whole(info.shape)).extent;
  info.order = StorageOrder::RowMajor;
  return std::make_shared<InChunks>(std::move(info), std::move(array));
}

ArrayPtr dense_array(const DataType& type, const Shape& shape, const void* data,
                     std::shared_ptr<const void> owner) {
  return std::make_shared<MemoryArray>(ArrayInfo{type, shape}, static_cast<const std::byte*>(data),
                                       Shape(shape.size(), 0), row_major_strides(shape, type.size),
                                       std::move(owner));
}

}  // namespace assay
