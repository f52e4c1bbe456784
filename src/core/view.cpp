#include <assay/view.hpp>

#include "core/data_type.hpp"
#include "core/fail.hpp"
#include "core/strided.hpp"

namespace assay {

View::View(const void* data, ElementType type, const Extents& shape, std::vector<std::int64_t> strides)
    : data_(data), type_(type), shape_(shape.lengths()), strides_(std::move(strides)) {
  if (byte_count(shape_, data_type_of(type).size) > 0 && data == nullptr) {
    fail("a view of {} elements has a null pointer", element_count(shape_));
  }
  if (strides_.empty()) strides_ = row_major_strides(shape_, 1);
  if (strides_.size() != shape_.size())
    fail("a view of {} axes has {} strides", shape_.size(), strides_.size());
}

}  // namespace assay
