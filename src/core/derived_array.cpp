#include "core/derived_array.hpp"

#include "core/memory_array.hpp"

namespace assay {
namespace {

class Derived : public Array {
 public:
  Derived(ArrayInfo info, std::vector<ArrayPtr> inputs, Derivation derivation)
      : Array(std::move(info)), inputs_(std::move(inputs)), derivation_(std::move(derivation)) {}

  [[nodiscard]] std::unique_ptr<Reader> reader(std::size_t heap_bytes) const override {
    auto reader = std::make_unique<DerivedReader>(derivation_);
    for (const ArrayPtr& input : inputs_) reader->inputs.push_back(input->reader(heap_bytes));
    return reader;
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

/// `shift` is added to coordinates, and wraps around to subtract.
ArrayPtr shifted(ArrayPtr array, const Shape& shift, const Shape& shape) {
  if (array->info().shape == shape) return array;
  ArrayInfo info = array->info();
  info.shape = shape;
  return derived(std::move(info), {std::move(array)},
                 [shift](Box box, const auto& inputs, Buffer& /*buffer*/) {
                   for (std::size_t axis = 0; axis < shift.size(); ++axis) box.start[axis] += shift[axis];
                   return inputs[0]->read(box);
                 });
}

}  // namespace

ArrayPtr derived(ArrayInfo info, std::vector<ArrayPtr> inputs, Derivation derivation) {
  return std::make_shared<Derived>(std::move(info), std::move(inputs), std::move(derivation));
}

ArrayPtr cropped(ArrayPtr array, const Box& box) { return shifted(std::move(array), box.start, box.extent); }

ArrayPtr placed(ArrayPtr array, const Shape& start, const Shape& shape) {
  Shape back = start;
  for (std::uint64_t& coordinate : back) coordinate = -coordinate;
  return shifted(std::move(array), back, shape);
}

ArrayPtr dense_array(const DataType& type, const Shape& shape, const void* data,
                     std::shared_ptr<const void> owner) {
  return std::make_shared<MemoryArray>(ArrayInfo{type, shape}, static_cast<const std::byte*>(data),
                                       Shape(shape.size(), 0), row_major_strides(shape, type.size),
                                       std::move(owner));
}

}  // namespace assay
