#include "checks/call.hpp"

#include <algorithm>

#include "compare/tolerance.hpp"
#include "core/fail.hpp"
#include "core/memory_array.hpp"
#include "device/resident_array.hpp"

namespace assay::capture {
namespace {

/// Rows with ids are sorted in batches of at most so many, and so many bytes.
constexpr std::uint64_t kBatchRows = 1 << 20;
constexpr std::uint64_t kBatchBytes = 8 << 20;

bool is_set(const std::byte* flag, std::size_t size) {
  return std::any_of(flag, flag + size, [](std::byte byte) { return byte != std::byte{0}; });
}

ArrayPtr in_memory(const DataType& type, const Shape& shape, const void* data, const Addressing& addressing,
                   std::int64_t unit_bytes, const DeviceAccess& access) {
  Strides strides = addressing.strides;
  for (std::int64_t& stride : strides) stride *= unit_bytes;
  return device::resident_array({type, shape}, data, addressing.first * unit_bytes, std::move(strides),
                                access);
}

ArrayPtr as_booleans(const ArrayPtr& flags) {
  const std::size_t size = flags->info().type.size;
  return derived({bool_type(), flags->info().shape, false, StorageOrder::Any}, {flags},
                 [size](const Box& box, const auto& inputs, Buffer& buffer) {
                   const std::byte* in = inputs[0]->read(box);
                   const std::uint64_t count = element_count(box.extent);
                   std::byte* out = buffer.reserve(count);
                   for (std::uint64_t i = 0; i < count; ++i) out[i] = std::byte{is_set(in + i * size, size)};
                   return out;
                 });
}

/// Each element keeps its first `kept_bytes`, unless a second input says 0 for it; the other bytes are 0.
ArrayPtr cleared(std::vector<ArrayPtr> inputs, std::size_t part_bytes, std::size_t kept_bytes) {
  ArrayInfo info = inputs[0]->info();
  const std::size_t size = info.type.size;
  return derived(
      std::move(info), std::move(inputs), [=](const Box& box, const auto& readers, Buffer& buffer) {
        const std::uint64_t count = element_count(box.extent);
        std::byte* out = buffer.reserve(count * size);
        std::memcpy(out, readers[0]->read(box), count * size);
        const std::byte* mask = readers.size() > 1 ? readers[1]->read(box) : nullptr;
        for (std::uint64_t i = 0; mask != nullptr && i < count; ++i) {
          if (mask[i] == std::byte{0}) std::memset(out + i * size, 0, size);
        }
        for (std::size_t part = 0; kept_bytes < part_bytes && part < count * size; part += part_bytes)
          std::memset(out + part + kept_bytes, 0, part_bytes - kept_bytes);
        return out;
      });
}

/// A range has a length, so a shape or layout that reaches outside it is caught.
void check_fits(const Call& call, const Placement& placement) {
  const std::uint64_t cells = element_count(placement.held.extent);
  if (call.data == nullptr && !call.values && cells > 0) fail("its pointer is null, for {} cells", cells);
  if (call.count == detail::kUnknownCount) return;
  if (call.is_whole && call.count != cells)
    fail("its shape {} has {} elements, and its range has {}", placement.style.shape_text(placement.global),
         cells, call.count);
  std::int64_t low = placement.bytes.first;
  std::int64_t high = low;
  for (std::size_t axis = 0; axis < placement.global.size() && cells > 0; ++axis) {
    const std::int64_t reach =
        placement.bytes.strides[axis] * static_cast<std::int64_t>(placement.held.extent[axis] - 1);
    (reach < 0 ? low : high) += reach;
  }
  if (cells > 0 &&
      (low < 0 || static_cast<std::uint64_t>(high) + call.type.size > call.count * call.type.size))
    fail("its layout reaches outside its range of {} elements", call.count);
  if (cells > 0 && call.layout.strides.empty() && call.layout.element_stride_bytes == 0 &&
      call.count != placement.cells_with_ghosts) {
    fail(
        "its layout has {} cells, ghosts included, and its range has {}; to check a part of a range, give a "
        "pointer",
        placement.cells_with_ghosts, call.count);
  }
}

void check_rows(const Layout& layout, const Placement& placement) {
  if (layout.ids.data() == nullptr) {
    if (layout.owned.data() != nullptr) fail("its layout has `owned` but no ids");
    return;
  }
  const Shape& extent = placement.held.extent;
  if (!std::equal(extent.begin() + 1, extent.end(), placement.global.begin() + 1) && extent[0] > 0)
    fail("a block with ids must hold whole rows, but it is {} of {}", placement.style.shape_text(extent),
         placement.style.shape_text(placement.global));
  if (!layout.shared_high.empty() && std::any_of(layout.shared_high.begin(), layout.shared_high.end(),
                                                 [](std::int64_t layers) { return layers != 0; }))
    fail("a layout with ids marks its copies with `owned`, not shared_high");
}

/// Null if there is no list.
ArrayPtr list_of_rows(const Integers& list, const Placement& placement, void* stream) {
  if (list.data() == nullptr) return nullptr;
  return in_memory(number_type(integer_format(list.is_signed(), list.element_bytes())),
                   {placement.held.extent[0]}, list.data(),
                   {static_cast<std::int64_t>(placement.ghost_rows), {1}},
                   static_cast<std::int64_t>(list.element_bytes()), {stream});
}

}  // namespace

bool Piece::keeps_a_cell() const {
  constexpr std::uint64_t kSliceBytes = 64 << 10;
  if (!mask) return true;
  const std::unique_ptr<Reader> reader = mask->reader(0);
  const Grid parts = slices_of(whole(box.extent), mask->info().type.size, kSliceBytes);
  for (std::uint64_t i = 0; i < parts.size(); ++i) {
    const Box part = parts[i];
    if (is_set(reader->read(part), element_count(part.extent))) return true;
  }
  return false;
}

LocalBlock::LocalBlock(const Call& call)
    : call_(call), placement_(resolve_layout(call.layout, call.type.size, nullptr, call.index_base)) {
  const Layout& layout = call.layout;
  if (!call.is_whole && layout.global.empty() && layout.extent.empty()) fail("its layout has no shape");
  validate(call.limits);
  check_fits(call, placement_);
  check_rows(layout, placement_);
  const Shape& extent = placement_.held.extent;
  values_ =
      call.values ? call.values : in_memory(call.type, extent, call.data, placement_.bytes, 1, call.access);
  ids_ = list_of_rows(layout.ids, placement_, call.access.stream);
  owned_ = list_of_rows(layout.owned, placement_, call.access.stream);
  if (call.type.kind == DataType::Kind::Bool) values_ = as_booleans(values_);
  if (layout.mask.data() != nullptr) {
    const std::size_t size = layout.mask.element_bytes();
    mask_ = as_booleans(in_memory(opaque_type(size, ""), extent, layout.mask.data(), placement_.mask,
                                  static_cast<std::int64_t>(size), {call.access.stream}));
  }
  // x87 numbers have six bytes of padding, which hold whatever was in memory.
  const bool padded = call.type.number == kF80;
  if (mask_ || padded)
    values_ = cleared(mask_ ? std::vector{values_, mask_} : std::vector{values_}, 16, padded ? 10 : 16);
}

void LocalBlock::for_each_piece(bool with_copies, const std::function<void(const Piece&)>& visit) const {
  const Box& held = placement_.held;
  if (element_count(held.extent) == 0) return;
  if (has_ids()) {
    const std::uint64_t row_bytes = byte_count(held.extent, type().size) / held.extent[0];
    Shape batch = held.extent;
    batch[0] = std::clamp<std::uint64_t>(kBatchBytes / row_bytes, 1, kBatchRows);
    const Grid batches = Grid::within(held, batch);
    for (std::uint64_t i = 0; i < batches.size(); ++i) {
      visit_rows(batches[i], /*copies=*/false, visit);
      if (with_copies && call_.layout.owned.data() != nullptr) visit_rows(batches[i], /*copies=*/true, visit);
    }
    return;
  }
  visit_box(placement_.owned, /*is_copy=*/false, visit);
  Box rest = held;
  for (std::size_t axis = 0; with_copies && axis < held.extent.size(); ++axis) {
    auto [inner, layers] = cut(rest, axis, end_of(placement_.owned, axis));
    visit_box(layers, /*is_copy=*/true, visit);
    rest = std::move(inner);
  }
}

void LocalBlock::visit_box(const Box& box, bool is_copy,
                           const std::function<void(const Piece&)>& visit) const {
  if (element_count(box.extent) == 0) return;
  Box local = box;
  for (std::size_t axis = 0; axis < local.start.size(); ++axis)
    local.start[axis] -= placement_.held.start[axis];
  visit({box, cropped(values_, local), mask_ ? cropped(mask_, local) : nullptr, nullptr, is_copy,
         values_.get(), local.start});
}

void LocalBlock::visit_rows(const Box& rows, bool copies,
                            const std::function<void(const Piece&)>& visit) const {
  const Box entries{{rows.start[0]}, {rows.extent[0]}};
  const std::unique_ptr<Reader> id_reader = ids_->reader(0);
  const std::unique_ptr<Reader> owned_reader = owned_ ? owned_->reader(0) : nullptr;
  const std::byte* ids = id_reader->read(entries);
  const std::byte* owned = owned_ ? owned_reader->read(entries) : nullptr;
  const std::size_t owned_bytes = call_.layout.owned.element_bytes();
  const NumberFormat& format = ids_->info().type.number;
  std::vector<std::pair<std::uint64_t, std::uint64_t>> by_id;
  by_id.reserve(rows.extent[0]);
  for (std::uint64_t row = 0; row < rows.extent[0]; ++row) {
    if ((owned != nullptr && !is_set(owned + row * owned_bytes, owned_bytes)) != copies) continue;
    const WideInteger id = decode_integer(format, ids + row * format.size);
    if (id.negative || id.magnitude < call_.index_base ||
        id.magnitude - call_.index_base >= placement_.global[0]) {
      fail("the id {}{} is outside the array, whose {} rows count from {}", id.negative ? "-" : "",
           id.magnitude, placement_.global[0], call_.index_base);
    }
    by_id.emplace_back(static_cast<std::uint64_t>(id.magnitude) - call_.index_base, row);
  }
  if (by_id.empty()) return;
  if (!std::is_sorted(by_id.begin(), by_id.end())) std::sort(by_id.begin(), by_id.end());

  Piece piece{whole(rows.extent), nullptr, nullptr, nullptr, copies};
  piece.box.extent[0] = by_id.size();
  const auto in_order = [&](const Array& array) {
    const std::size_t row_bytes = byte_count(rows.extent, array.info().type.size) / rows.extent[0];
    const auto sorted = std::make_shared<Buffer>();
    std::byte* out = sorted->reserve(by_id.size() * row_bytes);
    const std::unique_ptr<Reader> reader = array.reader(0);
    const std::byte* in = reader->read(rows);
    for (std::size_t i = 0; i < by_id.size(); ++i)
      std::memcpy(out + i * row_bytes, in + by_id[i].second * row_bytes, row_bytes);
    return dense_array(array.info().type, piece.box.extent, out, sorted);
  };
  piece.values = in_order(*values_);
  if (mask_) piece.mask = in_order(*mask_);
  std::vector<std::uint64_t> sorted_ids(by_id.size());
  std::transform(by_id.begin(), by_id.end(), sorted_ids.begin(), [](const auto& pair) { return pair.first; });
  by_id = decltype(by_id)();
  piece.ids = dense_array(data_type_of(ElementType::U64), {sorted_ids.size()}, sorted_ids.data());
  visit(piece);
}

ArrayPtr full_mask(const Shape& shape) {
  static constexpr std::byte kTrue{1};
  return std::make_shared<MemoryArray>(ArrayInfo{bool_type(), shape}, &kTrue, Shape(shape.size(), 0),
                                       Strides(shape.size(), 0));
}

}  // namespace assay::capture
