#pragma once

// Arrays that are views of other arrays: cropped, transposed or computed. Their values are made as they are
// read, so none is ever held whole.

#include <functional>
#include <memory>
#include <vector>

#include "core/array.hpp"
#include "core/buffer.hpp"

namespace assay {

/// Is another array in all that it does not override. `info` may give the same bytes another meaning.
class ForwardingArray : public Array {
 public:
  explicit ForwardingArray(const ArrayPtr& inner) : ForwardingArray(inner->info(), inner) {}
  ForwardingArray(ArrayInfo info, ArrayPtr inner) : Array(std::move(info)), inner_(std::move(inner)) {}

  [[nodiscard]] std::unique_ptr<Reader> reader(std::size_t heap_bytes) const override {
    return inner_->reader(heap_bytes);
  }
  [[nodiscard]] std::uint64_t stored_elements() const override { return inner_->stored_elements(); }
  void for_each_stored(const std::function<void(const Box&)>& visit) const override {
    inner_->for_each_stored(visit);
  }
  [[nodiscard]] std::string encoding() const override { return inner_->encoding(); }
  [[nodiscard]] bool needs_preparing() const override { return inner_->needs_preparing(); }
  void prepare(std::uint64_t memory_bytes) const override { inner_->prepare(memory_bytes); }
  [[nodiscard]] Location locate(Shape index) const override { return inner_->locate(std::move(index)); }
  [[nodiscard]] ArrayPtr row_ids() const override { return inner_->row_ids(); }

 private:
  ArrayPtr inner_;
};

using Locator = std::function<Location(Shape)>;

/// The same array, whose elements are located in another way.
[[nodiscard]] std::unique_ptr<Array> located(const ArrayPtr& array, Locator locator);

/// An array that `make(memory_bytes)` makes when it is prepared or first read.
[[nodiscard]] ArrayPtr deferred(ArrayInfo info, std::function<ArrayPtr(std::uint64_t)> make);

/// Makes a box from readers of the inputs. It may use the buffer for its result. Many threads call it at
/// once.
using Derivation =
    std::function<const std::byte*(const Box&, const std::vector<std::unique_ptr<Reader>>&, Buffer&)>;

/// An array that is worked out from others as it is read.
[[nodiscard]] ArrayPtr derived(ArrayInfo info, std::vector<ArrayPtr> inputs, Derivation derivation);

/// Other values for the cells of an array, which are still located as its own are.
[[nodiscard]] ArrayPtr in_place_of(const ArrayPtr& original, const ArrayPtr& values);

/// A box of an array, as an array of its own.
[[nodiscard]] ArrayPtr cropped(const ArrayPtr& array, const Box& box);

/// The reverse: an array of `shape`, of which only the part from `start` on can be read.
[[nodiscard]] ArrayPtr embedded_at(ArrayPtr array, const Shape& start, const Shape& shape);

/// Axis i of the result is axis `axes[i]` of the array.
[[nodiscard]] ArrayPtr transposed(const ArrayPtr& array, const std::vector<std::size_t>& axes);

/// The same array, read a whole chunk at a time: for one whose smaller boxes cost as much.
[[nodiscard]] ArrayPtr in_chunks(ArrayPtr array, const Shape& chunk);

/// Dense elements in C order. `owner` is kept alive.
[[nodiscard]] ArrayPtr dense_array(const DataType& type, const Shape& shape, const void* data,
                                   std::shared_ptr<const void> owner = nullptr);

}  // namespace assay
