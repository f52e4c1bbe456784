#include "align/keyed.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <mutex>
#include <numeric>

#include "align/row_sort.hpp"
#include "core/derived_array.hpp"
#include "core/fail.hpp"

namespace assay {
namespace {

/// Sorts once, for whichever of its three arrays is first wanted.
class Sorter {
 public:
  explicit Sorter(std::function<SortedRows(std::uint64_t)> sort) : sort_(std::move(sort)) {}

  static ArrayPtr part(const std::shared_ptr<Sorter>& sorter, ArrayInfo info, ArrayPtr SortedRows::*member) {
    return deferred(std::move(info), [=](std::uint64_t memory_bytes) {
      const std::scoped_lock lock(sorter->mutex_);
      if (!sorter->sorted_.ids) sorter->sorted_ = sorter->sort_(memory_bytes);
      return sorter->sorted_.*member;
    });
  }

 private:
  std::function<SortedRows(std::uint64_t)> sort_;
  std::mutex mutex_;
  SortedRows sorted_;
};

struct WithIds : ForwardingArray {
  WithIds(const ArrayPtr& array, ArrayPtr given) : ForwardingArray(array), ids(std::move(given)) {}
  [[nodiscard]] ArrayPtr row_ids() const override { return ids; }

  ArrayPtr ids;
};

void check_ids(const ArrayInfo& ids, const std::string& key) {
  if (ids.type.kind != DataType::Kind::Number || ids.type.number.size > 8 || ids.type.coding.packing ||
      ids.type.coding.marks_holes || ids.shape.empty() || ids.shape[0] != ids.count()) {
    fail("the key {} is {}[{}]; it must be one axis of plain numbers, all written", key, ids.type.name(),
         fmt::join(ids.shape, ","));
  }
}

/// Whether the ids are the coordinates of a dimension, in a file that names the array's.
bool names_dimension(const std::vector<Axis>& axes, const RowIds& ids) {
  return !axes.empty() && ids.key.substr(ids.key.rfind('/') + 1) == ids.dimension;
}

/// The number of axes if it has no rows.
std::ptrdiff_t axis_of_rows(const Shape& shape, const std::vector<Axis>& axes, const RowIds& ids) {
  const std::uint64_t rows = ids.values->info().count();
  for (const std::string& name : {ids.dimension, ids.key.substr(ids.key.rfind('/') + 1)}) {
    for (std::size_t i = 0; i < axes.size(); ++i) {
      if (axes[i].name == name && shape[i] == rows) return static_cast<std::ptrdiff_t>(i);
    }
  }
  // An axis with coordinates of its own is as long as the ids only by chance.
  for (std::size_t i = 0; i < shape.size() && !names_dimension(axes, ids); ++i) {
    if (shape[i] == rows && (axes.empty() || !axes[i].values)) return static_cast<std::ptrdiff_t>(i);
  }
  return std::ssize(shape);
}

}  // namespace

ArrayPtr member_of(const ArrayPtr& array, const std::string& name) {
  const DataType& type = array->info().type;
  const auto member = std::find_if(type.children.begin(), type.children.end(),
                                   [&](const DataType& child) { return child.member_name == name; });
  if (member == type.children.end()) return nullptr;
  ArrayInfo info = array->info();
  info.type = *member;
  return derived(std::move(info), {array},
                 [size = member->size, offset = member->member_offset, stride = type.size](
                     const Box& box, const auto& inputs, Buffer& buffer) {
                   std::byte* dense = buffer.reserve(byte_count(box.extent, size));
                   copy_numbers(element_count(box.extent), size, false, inputs[0]->read(box) + offset, stride,
                                dense, size);
                   return dense;
                 });
}

ArrayPtr keyed(const ArrayPtr& array, const std::vector<Axis>& axes, const RowIds& given,
               const std::string& file) {
  const auto& [key, ids, dimension] = given;
  check_ids(ids->info(), key);
  const Shape& shape = array->info().shape;
  const std::uint64_t rows = ids->info().count();
  const std::ptrdiff_t axis = axis_of_rows(shape, axes, given);
  if (std::ranges::count(shape, rows) == 0 && !names_dimension(axes, given) && axis == std::ssize(shape) &&
      rows > 1 && array->info().count() > 0 && array->info().count() % rows == 0) {
    fail(
        "its shape [{}] has values for each of the {} ids of the key {}, but no axis of that length; if it "
        "has no rows, give it a rule with key = \"\"",
        fmt::join(shape, ","), rows, key);
  }
  if (axis == std::ssize(shape) || array->info().count() == 0) return array;

  std::vector<std::size_t> to_front(shape.size());
  std::iota(to_front.begin(), to_front.end(), 0);
  std::vector<std::size_t> back = to_front;
  std::rotate(to_front.begin(), to_front.begin() + axis, to_front.begin() + axis + 1);
  std::rotate(back.begin(), back.begin() + 1, back.begin() + axis + 1);
  const ArrayPtr stored = transposed(array, to_front);
  const auto sorter = std::make_shared<Sorter>([=](std::uint64_t memory_bytes) {
    return with_file_in_errors(fmt::format("{} (key {})", file, given.key),
                               [&] { return sort_rows(stored, *given.values, memory_bytes); });
  });
  const ArrayPtr sorted_ids =
      Sorter::part(sorter, {number_type(integer_format(true, 16)), {rows}}, &SortedRows::ids);
  const ArrayPtr positions =
      Sorter::part(sorter, {data_type_of(ElementType::U64), {rows}}, &SortedRows::positions);
  const ArrayPtr values =
      located(Sorter::part(sorter, {stored->info().type, stored->info().shape}, &SortedRows::values),
              [=](Shape index) {
                const std::uint64_t row = index[0];
                index[0] = load<std::uint64_t>(positions->reader(0)->read({{row}, {1}}));
                Location location = stored->locate(std::move(index));
                location.labels.push_back({{given.key, sorted_ids}, row});
                return location;
              });
  return std::make_shared<WithIds>(transposed(values, back), sorted_ids);
}

}  // namespace assay
