#include "findings/rolled.hpp"

#include "core/derived_array.hpp"
#include "core/strided.hpp"

namespace assay::findings {
namespace {

/// Fills one box of a rolled array. A read that spans an axis stays whole, since a file holds it in one run.
class Roll {
 public:
  /// `ahead` is what to add to a coordinate to find its source.
  Roll(const ArrayInfo& info, const Shape& ahead, const Box& box, Reader& reader, std::byte* out)
      : info_(info),
        ahead_(ahead),
        box_(box),
        strides_(row_major_strides(box.extent, info.type.size)),
        reader_(reader),
        out_(out) {}

  void fill(const Box& part) {
    Box source{source_of(part.start), part.extent};
    for (std::size_t axis = 0; axis < ahead_.size(); ++axis) {
      if (part.extent[axis] == info_.shape[axis]) source.start[axis] = 0;
      if (end_of(source, axis) <= info_.shape[axis]) continue;
      const auto [low, high] = cut(part, axis, info_.shape[axis] - ahead_[axis]);
      fill(low);
      return fill(high);
    }
    copy(part, source, reader_.read(source));
  }

 private:
  [[nodiscard]] Shape source_of(Shape index) const {
    for (std::size_t axis = 0; axis < index.size(); ++axis)
      index[axis] = (index[axis] + ahead_[axis]) % info_.shape[axis];
    return index;
  }

  void copy(const Box& part, const Box& source, const std::byte* elements) {
    const Shape start = source_of(part.start);
    for (std::size_t axis = 0; axis < ahead_.size(); ++axis) {
      if (start[axis] + part.extent[axis] <= info_.shape[axis]) continue;
      const auto [low, high] = cut(part, axis, info_.shape[axis] - ahead_[axis]);
      copy(low, source, elements);
      return copy(high, source, elements);
    }
    const Strides from = row_major_strides(source.extent, info_.type.size);
    copy_box(part.extent, info_.type.size, elements + offset_of(start, source.start, from), from,
             out_ + offset_of(part.start, box_.start, strides_), strides_);
  }

  const ArrayInfo& info_;
  const Shape& ahead_;
  const Box& box_;
  Strides strides_;
  Reader& reader_;
  std::byte* out_;
};

}  // namespace

ArrayPtr rolled(const ArrayPtr& array, const std::vector<std::int64_t>& shift) {
  const ArrayInfo& info = array->info();
  Shape ahead(shift.size());
  for (std::size_t axis = 0; axis < shift.size(); ++axis)
    ahead[axis] = (info.shape[axis] - static_cast<std::uint64_t>(shift[axis])) % info.shape[axis];
  return in_chunks(derived(info, {array},
                           [info, ahead](const Box& box, const auto& inputs, Buffer& buffer) {
                             std::byte* out = buffer.reserve(byte_count(box.extent, info.type.size));
                             Roll(info, ahead, box, *inputs[0], out).fill(box);
                             return out;
                           }),
                   info.chunk);
}

}  // namespace assay::findings
