#include "formats/vtk/piece.hpp"

#include <algorithm>

#include "core/derived_array.hpp"
#include "core/fail.hpp"
#include "core/scratch.hpp"
#include "core/text.hpp"

namespace assay::vtk {
namespace {

constexpr std::uint64_t kListMemoryBytes = 16 << 20;

ArrayPtr flat(const ArrayInfo& info, const Segment& bytes) {
  if (const std::uint64_t needed = byte_count(info.shape, info.type.size); bytes.size_bytes != needed)
    fail("an array has {}, where its piece needs {}", counted(bytes.size_bytes / info.type.size, "value"),
         with_commas(info.count()));
  return std::make_shared<FlatArray>(info, std::vector{bytes});
}

ArrayInfo info_of(const DataArray& array, Shape shape) {
  if (array.components != 1) shape.push_back(array.components);
  return {array.type, std::move(shape)};
}

}  // namespace

void Piece::set_extent(const std::array<std::int64_t, 6>& ends) {
  if (std::ranges::any_of(ends, [](std::int64_t end) { return end < INT32_MIN || end > INT32_MAX; }))
    fail("its extent does not fit 32 bits");
  extent = ends;
  point_count = element_count(point_shape());
}

Shape Piece::point_shape() const {
  if (kind == Kind::Unstructured) return {point_count};
  Shape shape;
  for (std::size_t axis = 3; axis-- > 0;)
    shape.push_back(static_cast<std::uint64_t>(
        std::max<std::int64_t>(extent.at(2 * axis + 1) - extent.at(2 * axis) + 1, 0)));
  return shape;
}

Shape Piece::cell_shape() const {
  Shape shape = kind == Kind::Unstructured ? Shape{0} : point_shape();
  for (std::uint64_t& length : shape) length -= length > 1 ? 1 : 0;
  for (const CellList& list : cell_lists) shape[0] += list.count;
  return shape;
}

void add_array(DataArrays& arrays, const std::string& name, DataArray array) {
  const std::string given = path_components(name).empty() ? "(no name)" : name;
  std::string free = given;
  for (int repeat = 2; arrays.contains(free); ++repeat) free = fmt::format("{}#{}", given, repeat);
  arrays.emplace(free, std::move(array));
}

ArrayPtr shaped(const DataArray& array, Shape shape, const std::string& file) {
  const ArrayInfo info = info_of(array, std::move(shape));
  if (info.count() == 0) return dense_array(info.type, info.shape, nullptr);
  const auto open = [=](std::uint64_t memory_bytes) {
    return with_file_in_errors(file, [&] { return flat(info, array.bytes(memory_bytes)); });
  };
  return array.is_plain ? open(0) : deferred(info, open);
}

ArrayPtr as_list(const DataArray& array, const std::string& file) {
  if (array.tuples) return shaped(array, {*array.tuples}, file);
  return with_file_in_errors(file, [&] {
    const Segment bytes = array.bytes(kListMemoryBytes);
    return flat(info_of(array, {bytes.size_bytes / byte_count({array.components}, array.type.size)}), bytes);
  });
}

DataArray number_array(double value) {
  const auto bytes = [value](std::uint64_t /*memory_bytes*/) {
    Scratch scratch(sizeof value, sizeof value);
    scratch.append(std::as_bytes(std::span(&value, 1)));
    return scratch.finish();
  };
  return {number_type(kF64), 1, bytes, true, 1};
}

DataArray string_array(const std::vector<std::string>& strings, std::uint64_t components) {
  std::size_t width = 1;
  for (const std::string& text : strings) width = std::max(width, text.size());
  const auto bytes = [=](std::uint64_t memory_bytes) {
    Scratch scratch(byte_count({strings.size()}, width), memory_bytes);
    for (std::string text : strings) {
      text.resize(width);
      scratch.append(std::as_bytes(std::span(text)));
    }
    return scratch.finish();
  };
  return {
      {.kind = DataType::Kind::String, .size = width}, components, bytes, false, strings.size() / components};
}

}  // namespace assay::vtk
