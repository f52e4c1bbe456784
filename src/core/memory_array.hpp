#pragma once

// Presents strided host memory as an `Array`.

#include "core/array.hpp"
#include "core/strided.hpp"

namespace assay {

/// An array, or the part of one from `origin` on, that is in memory.
class MemoryArray : public Array {
 public:
  /// `data` is the element at `origin`, and `strides` are in bytes. `owner` is kept alive.
  MemoryArray(ArrayInfo info, const std::byte* data, Shape origin, Strides strides,
              std::shared_ptr<const void> owner = nullptr);

  [[nodiscard]] std::unique_ptr<Reader> reader(std::size_t heap_bytes) const override;

 private:
  class BoxReader;

  const std::byte* data_;
  Shape origin_;
  Strides strides_;
  std::shared_ptr<const void> owner_;
};

}  // namespace assay
