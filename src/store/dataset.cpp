#include "store/convert.hpp"
#include "store/store_file.hpp"

namespace assay {
namespace {

void check_unchanged(const ArrayInfo& stored, const Shape& expected) {
  if (stored.shapeless) fail("it has no shape and no values");
  if (stored.shape != expected)
    fail("it has been replaced by a dataset of the shape {}", IndexStyle().shape_text(stored.shape));
}

Placement place_in(const ArrayInfo& stored, const Layout& layout, const DataType& type) {
  if (layout.mask.data() != nullptr || layout.ids.data() != nullptr || layout.owned.data() != nullptr)
    fail("a layout's mask, ids and owned are for checks, and the store does not take them");
  if (layout.partial) fail("a partial layout is for checks, and the store does not take it");
  return resolve_layout(layout, type.size, &stored.shape);
}

}  // namespace

void Dataset::write(const std::vector<Block<const void>>& blocks, ElementType type) const {
  file_->write(path_, [&](const ArrayInfo& stored) {
    check_unchanged(stored, shape_);
    const DataType given = data_type_of(type);
    std::vector<Outgoing> outgoing;
    for (const auto& [data, layout] : blocks) {
      const Placement placement = place_in(stored, layout, given);
      if (element_count(placement.owned.extent) == 0) continue;
      outgoing.push_back(
          {placement.owned, converted(array_at(data, given, placement), stored.type),
           given == stored.type && is_dense(placement.owned.extent, placement.bytes.strides, given.size)});
    }
    return outgoing;
  });
}

void Dataset::write_all(const void* data, ElementType type) const {
  write(std::vector<Block<const void>>(file_->ranks().is_root() ? 1 : 0, {data, {}}), type);
}

void Dataset::read(const std::vector<Block<void>>& blocks, ElementType type) const {
  file_->read(path_, [&](const ArrayInfo& stored) {
    check_unchanged(stored, shape_);
    const DataType wanted = data_type_of(type);
    check_convertible(stored.type, wanted);
    std::vector<Incoming> incoming;
    for (const auto& [data, layout] : blocks) {
      const Placement placement = place_in(stored, layout, wanted);
      const std::uint64_t cells = element_count(placement.held.extent);
      if (cells == 0) continue;
      if (data == nullptr) fail("a block of {} cells has a null pointer", cells);
      incoming.push_back({placement.held, wanted, static_cast<std::byte*>(data) + placement.bytes.first,
                          placement.bytes.strides});
    }
    return incoming;
  });
}

void Dataset::read_all(ElementType type, const Allocate& allocate) const {
  void* data = nullptr;
  run_and_share_error(file_->ranks(), [&] { data = allocate(shape_); });
  read({{data, {}}}, type);
}

}  // namespace assay
