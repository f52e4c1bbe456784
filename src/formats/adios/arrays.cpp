#include "formats/adios/arrays.hpp"

#include <algorithm>

#include "core/derived_array.hpp"
#include "core/fail.hpp"
#include "core/strided.hpp"
#include "core/text.hpp"
#include "core/tiling.hpp"

namespace assay::adios {
namespace {

DataType type_named(const std::string& name) {
  using Type = ElementType;
  static const std::map<std::string, ElementType> types{{"char", Type::I8},
                                                        {"int8_t", Type::I8},
                                                        {"int16_t", Type::I16},
                                                        {"int32_t", Type::I32},
                                                        {"int64_t", Type::I64},
                                                        {"uint8_t", Type::U8},
                                                        {"uint16_t", Type::U16},
                                                        {"uint32_t", Type::U32},
                                                        {"uint64_t", Type::U64},
                                                        {"float", Type::F32},
                                                        {"double", Type::F64},
                                                        {"long double", Type::LongDouble},
                                                        {"float complex", Type::ComplexF32},
                                                        {"double complex", Type::ComplexF64}};
  const auto found = types.find(name);
  if (found == types.end()) fail("the type \"{}\" is not one that Assay reads", name);
  return data_type_of(found->second);
}

class BpArray : public Array {
 public:
  /// `written` matters only if the type marks holes.
  BpArray(ArrayInfo info, std::shared_ptr<Connection> connection, Request request, std::vector<Box> written)
      : Array(std::move(info)),
        connection_(std::move(connection)),
        request_(std::move(request)),
        written_(std::move(written)) {}

  [[nodiscard]] std::unique_ptr<Reader> reader(std::size_t /*heap_bytes*/) const override {
    return std::make_unique<BoxReader>(*this);
  }

  [[nodiscard]] std::uint64_t stored_elements() const override {
    if (!info().type.coding.marks_holes) return info().count();
    std::uint64_t count = 0;
    for (const Box& block : written_) count = std::min(count + element_count(block.extent), info().count());
    return count;
  }

  void for_each_stored(const std::function<void(const Box&)>& visit) const override {
    if (!info().type.coding.marks_holes) return Array::for_each_stored(visit);
    std::for_each(written_.begin(), written_.end(), visit);
  }

 private:
  class BoxReader : public Reader {
   public:
    explicit BoxReader(const BpArray& array) : array_(array), request_(array.request_) {}

    const std::byte* read(const Box& box) override {
      const std::size_t size = array_.info().type.size;
      if (!array_.info().type.coding.marks_holes) return fetch(box, size);
      const std::size_t size_bytes = byte_count(box.extent, size);
      std::byte* marked = marked_.reserve(size_bytes);
      std::memset(marked, 0, size_bytes);
      for (std::size_t flag = size - 1; flag < size_bytes; flag += size) marked[flag] = std::byte{1};
      const Strides strides = row_major_strides(box.extent, size);
      const Strides fetched_strides = row_major_strides(box.extent, size - 1);
      const std::byte* fetched = nullptr;
      for (const Box& block : array_.written_) {
        if (!overlap(block, box)) continue;
        if (fetched == nullptr) fetched = fetch(box, size - 1);
        const Box part = intersection(block, box);
        std::byte* target = marked + offset_of(part.start, box.start, strides);
        const std::byte written{0};
        copy_box(part.extent, size - 1, fetched + offset_of(part.start, box.start, fetched_strides),
                 fetched_strides, target, strides);
        copy_box(part.extent, 1, &written, Strides(strides.size(), 0), target + size - 1, strides);
      }
      return marked;
    }

   private:
    const std::byte* fetch(const Box& box, std::size_t element_bytes) {
      request_.box = box;
      array_.connection_->ask(request_, fetched_);
      if (fetched_.size() != byte_count(box.extent, element_bytes))
        fail_in(array_.connection_->path(), "{} changed while it was being compared", request_.variable);
      return reinterpret_cast<const std::byte*>(fetched_.data());
    }

    const BpArray& array_;
    Request request_;
    std::string fetched_;
    Buffer marked_;
  };

  std::shared_ptr<Connection> connection_;
  Request request_;
  std::vector<Box> written_;
};

/// ADIOS2 decodes a compressed block whole, for any part of it. One that may be so is read in large parts,
/// and small ones go several at a time, since each read looks through all the blocks.
ArrayPtr by_blocks(const ArrayPtr& array, const Shape& block, std::optional<bool> compressed) {
  if (compressed == false || array->info().count() == 0) return array;
  constexpr std::uint64_t kLargePartBytes = 4 << 20;
  const std::uint64_t part = kLargePartBytes / array->info().type.size;
  const Shape unit = compressed ? block : grow(Shape(block.size(), 1), block, part);
  return in_chunks(array, grow(unit, array->info().shape, part / 4));
}

TreeNode global_node(const std::shared_ptr<Connection>& connection, Variable variable) {
  ArrayInfo info{type_named(variable.values.type), variable.shape};
  std::erase_if(variable.blocks, [](const Box& block) { return element_count(block.extent) == 0; });
  Shape largest(info.shape.size(), 1);
  for (const Box& block : variable.blocks) {
    bool inside = block.start.size() == largest.size() && block.extent.size() == largest.size();
    for (std::size_t axis = 0; inside && axis < largest.size(); ++axis)
      inside = block.extent[axis] <= info.shape[axis] &&
               block.start[axis] <= info.shape[axis] - block.extent[axis];
    if (!inside) fail("a block of {} lies outside its shape", variable.name);
    if (element_count(block.extent) > element_count(largest)) largest = block.extent;
  }
  std::string storage =
      counted(variable.blocks.size(), "block") + (variable.compressed == true ? ", compressed" : "");
  if (const std::uint64_t holes = check_tiling(info.shape, variable.blocks).uncovered_cells; holes > 0) {
    storage += ", " + counted(holes, "cell") + " never written";
    info.type.coding.marks_holes = true;
    ++info.type.size;
  } else {
    variable.blocks = {};
  }
  const ArrayPtr array = std::make_shared<BpArray>(
      info, connection, Request{variable.occurrence, variable.name}, std::move(variable.blocks));
  return {by_blocks(array, largest, variable.compressed), storage};
}

}  // namespace

ArrayPtr array_of(const Values& values) {
  const auto& items = values.items;
  const bool is_scalar =
      !values.is_list && !items.empty() && std::equal(items.begin() + 1, items.end(), items.begin());
  DataType type =
      values.type == "string" ? DataType{.kind = DataType::Kind::String, .size = 1} : type_named(values.type);
  for (const std::string& item : items) type.size = std::max(type.size, item.size());
  std::string bytes;
  for (std::size_t i = 0; i < (is_scalar ? 1 : items.size()); ++i)
    bytes.append(items[i]).append(type.size - items[i].size(), '\0');
  return held_array(type, is_scalar ? Shape() : Shape{items.size()}, std::move(bytes));
}

TreeNode node_of(const std::shared_ptr<Connection>& connection, Variable variable) {
  if (variable.form == Variable::Form::Global) return global_node(connection, std::move(variable));
  if (variable.form == Variable::Form::Values)
    return {array_of(variable.values), counted(variable.values.items.size(), "value")};
  TreeNode group;
  for (std::size_t i = 0; i < variable.blocks.size(); ++i) {
    const ArrayInfo info{type_named(variable.values.type), variable.blocks[i].extent};
    const ArrayPtr array = std::make_shared<BpArray>(
        info, connection, Request{variable.occurrence, variable.name, i}, std::vector<Box>());
    group.add(fmt::format("block_{}", i), {by_blocks(array, info.shape, variable.compressed), "local block"});
  }
  return group;
}

}  // namespace assay::adios
