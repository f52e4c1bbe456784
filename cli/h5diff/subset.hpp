#pragma once

#include <string>
#include <string_view>

#include "core/derived_array.hpp"

// The hyperslab that h5diff selects when a dataset is named as "/name[START;STRIDE;COUNT;BLOCK]".

namespace assay::cli::h5diff {

/// A hyperslab of an array: on each axis, `count` runs of `block` elements, which begin `stride` apart.
class Subset {
 public:
  /// `text` is "[START;STRIDE;COUNT;BLOCK]". Throws if it is malformed, empty or outside `shape`.
  Subset(std::string_view text, const Shape& shape);

  /// The selected elements, as an array of their own.
  [[nodiscard]] ArrayPtr of(ArrayPtr array) const;
  /// Where an element of that array lies in the whole one.
  [[nodiscard]] Shape in_whole(Shape coordinates) const;

 private:
  /// The smallest box of the whole array that holds a box of the subset.
  [[nodiscard]] Box hull_of(const Box& box) const;
  /// Copies a box of the subset to `to`, in dense C order.
  void gather(const Box& box, Reader& reader, const DataType& type, std::byte* to) const;

  Shape start_;
  Shape stride_;
  Shape block_;
  Shape extent_;
};

}  // namespace assay::cli::h5diff
