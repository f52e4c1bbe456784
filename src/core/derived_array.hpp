#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "core/array.hpp"
#include "core/buffer.hpp"

namespace assay {

using ArrayPtr = std::shared_ptr<const Array>;

/// Makes a box from readers of the inputs. It may use the buffer for its result. Many threads call it at
/// once.
using Derivation =
    std::function<const std::byte*(const Box&, const std::vector<std::unique_ptr<Reader>>&, Buffer&)>;

/// An array that is worked out from others as it is read.
[[nodiscard]] ArrayPtr derived(ArrayInfo info, std::vector<ArrayPtr> inputs, Derivation derivation);

/// A box of an array, as an array of its own.
[[nodiscard]] ArrayPtr cropped(ArrayPtr array, const Box& box);

/// The reverse: an array of `shape`, of which only the part from `start` on can be read.
[[nodiscard]] ArrayPtr placed(ArrayPtr array, const Shape& start, const Shape& shape);

/// Dense elements in C order. `owner` is kept alive.
[[nodiscard]] ArrayPtr dense_array(const DataType& type, const Shape& shape, const void* data,
                                   std::shared_ptr<const void> owner = nullptr);

}  // namespace assay
