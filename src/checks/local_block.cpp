#include "checks/local_block.hpp"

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

/// x87 numbers have six bytes of padding, which hold whatever was in memory.
ArrayPtr without_padding(const ArrayPtr& values) {
  constexpr std::size_t kNumberBytes = 10;
  const std::size_t size = values->info().type.size;
  return derived(values->info(), {values}, [size](const Box& box, const auto& readers, Buffer& buffer) {
    const std::uint64_t size_bytes = byte_count(box.extent, size);
    std::byte* out = buffer.reserve(size_bytes);
    std::memcpy(out, readers[0]->read(box), size_bytes);
    for (std::size_t part = 0; part < size_bytes; part += kF80.size)
      std::memset(out + part + kNumberBytes, 0, kF80.size - kNumberBytes);
    return out;
  });
}

/// A range has a length, so a shape or layout that reaches outside it is caught.
void check_fits(const Call& call, const Placement& placement, const Halo& halo) {
  const std::uint64_t cells = element_count(placement.held.extent);
  if (call.data == nullptr && !call.values && cells > 0) fail("its pointer is null, for {} cells", cells);
  if (call.count == detail::kUnknownCount) return;
  if (call.is_whole && call.count != cells)
    fail("its shape {} has {} elements, and its range has {}", placement.style.shape_text(placement.global),
         cells, call.count);
  std::int64_t low = placement.bytes.first;
  std::int64_t high = low;
  for (std::size_t axis = 0; axis < placement.global.size() && cells > 0; ++axis) {
    const std::int64_t stride = placement.bytes.strides[axis];
    const std::uint64_t last = placement.held.extent[axis] - 1 + (halo.empty() ? 0 : halo.high()[axis]);
    (stride < 0 ? low : high) += stride * static_cast<std::int64_t>(last);
    if (!halo.empty()) (stride < 0 ? high : low) -= stride * static_cast<std::int64_t>(halo.low()[axis]);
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

}  // namespace

LocalBlock::LocalBlock(const Call& call)
    : call_(call),
      placement_(resolve_layout(call.layout, call.type.size, nullptr, call.index_base)),
      halo_(call.layout, placement_) {
  const Layout& layout = call.layout;
  if (!call.is_whole && layout.global.empty() && layout.extent.empty()) fail("its layout has no shape");
  validate(call.limits);
  check_fits(call, placement_, halo_);
  check_rows(layout, placement_);
  if (layout.partial && (layout.halo != 0 || layout.ids.data() != nullptr))
    fail("a partial layout takes neither a halo nor ids");
  if (has_halo() && call.values) fail("a halo needs an array that is in memory, with its ghosts");

  held_ = cells_with({}, {});
  if (has_halo()) with_halo_ = cells_with(halo_.low(), halo_.high());
  ids_ = list_of_rows(layout.ids, call.list_strides.ids);
  owned_ = list_of_rows(layout.owned, call.list_strides.owned);
  if (!doubt_about_host_copy_.empty() && call.role != CheckRole::Check)
    fail("{}; say which copy is meant, with --mapped device or --mapped host", doubt_about_host_copy_);
}

ArrayPtr LocalBlock::in_memory(const ArrayInfo& info, const void* data, const Addressing& bytes,
                               const DeviceAccess& access) {
  if (access.mapped == Mapped::Default && doubt_about_host_copy_.empty())
    doubt_about_host_copy_ = device::doubt_about_host_copy(info, data, bytes.first, bytes.strides, access);
  return device::resident_array(info, data, bytes.first, bytes.strides, access);
}

ArrayPtr LocalBlock::list_of_rows(const Integers& list, const Strides& strides_bytes) {
  if (list.data() == nullptr) return nullptr;
  const DataType type = number_type(integer_format(list.is_signed(), list.element_bytes()));
  const std::int64_t stride = strides_bytes.empty() ? static_cast<std::int64_t>(type.size) : strides_bytes[0];
  return in_memory({type, {placement_.held.extent[0]}}, list.data(),
                   {static_cast<std::int64_t>(placement_.ghosts_low[0]) * stride, {stride}},
                   access_to_lists());
}

LocalBlock::Cells LocalBlock::cells_with(const Shape& low, const Shape& high) {
  Shape extent = placement_.held.extent;
  for (std::size_t axis = 0; axis < low.size(); ++axis) extent[axis] += low[axis] + high[axis];
  const auto from_first_ghost = [&](Addressing addressing) {
    for (std::size_t axis = 0; axis < low.size(); ++axis)
      addressing.first -= static_cast<std::int64_t>(low[axis]) * addressing.strides[axis];
    return addressing;
  };
  Cells cells;
  cells.values = cells.raw = call_.values ? call_.values
                                          : in_memory({call_.type, extent}, call_.data,
                                                      from_first_ghost(placement_.bytes), call_.access);
  if (call_.type.kind == DataType::Kind::Bool) cells.values = as_booleans(cells.values);
  if (call_.type.number == kF80) cells.values = without_padding(cells.values);
  if (const Integers& mask = call_.layout.mask; mask.data() != nullptr) {
    const std::size_t size = mask.element_bytes();
    Strides strides = call_.list_strides.mask;
    for (std::size_t axis = strides.size(); axis < extent.size(); ++axis)
      strides.push_back(placement_.mask.strides[axis] * static_cast<std::int64_t>(size));
    const Addressing bytes{offset_of(placement_.ghosts_low, Shape(extent.size(), 0), strides), strides};
    cells.mask = as_booleans(
        in_memory({opaque_type(size, ""), extent}, mask.data(), from_first_ghost(bytes), access_to_lists()));
  }
  cells.values = masked(cells.values, cells.mask);
  return cells;
}

bool LocalBlock::is_in_host_memory() const {
  return !call_.values && dynamic_cast<const MemoryArray*>(held_.raw.get()) != nullptr;
}

void LocalBlock::for_each_piece(const PieceChoice& choice, const PieceVisitor& visit) const {
  using Copies = PieceChoice::Copies;
  const Box& held = placement_.held;
  if (element_count(held.extent) == 0) return;
  if (has_ids()) {
    const std::uint64_t row_bytes = byte_count(held.extent, type().size) / held.extent[0];
    Shape batch = held.extent;
    batch[0] = std::clamp<std::uint64_t>(kBatchBytes / row_bytes, 1, kBatchRows);
    const Grid batches = Grid::within(held, batch);
    for (std::uint64_t i = 0; i < batches.size(); ++i) {
      visit_rows(batches[i], Piece::Kind::Owned, /*must_be_valid=*/true, visit);
      if (choice.copies != Copies::None && owned_)
        visit_rows(batches[i], Piece::Kind::Copy, choice.copies == Copies::All, visit);
    }
    return;
  }
  visit_box(placement_.owned, Piece::Kind::Owned, visit);
  Box rest = held;
  for (std::size_t axis = 0; choice.copies != Copies::None && axis < held.extent.size(); ++axis) {
    if (end_of(rest, axis) == end_of(placement_.owned, axis)) continue;
    auto [inner, layers] = cut(rest, axis, end_of(placement_.owned, axis));
    visit_box(layers, Piece::Kind::Copy, visit);
    rest = std::move(inner);
  }
  if (!has_halo()) return;
  halo_.for_each_box([&](const GhostBox& ghosts) {
    if (ghosts.face.empty() ? choice.halo
                            : choice.boundary && (!ghosts.is_copy || choice.copies == Copies::All))
      visit_ghosts(ghosts, visit);
  });
}

void LocalBlock::visit_box(const Box& box, Piece::Kind kind, const PieceVisitor& visit) const {
  if (element_count(box.extent) == 0) return;
  Box local = box;
  for (std::size_t axis = 0; axis < local.start.size(); ++axis)
    local.start[axis] -= placement_.held.start[axis];
  visit({{.box = box,
          .values = cropped(held_.values, local),
          .mask = has_mask() ? cropped(held_.mask, local) : nullptr,
          .kind = kind,
          .block = held_.values.get(),
          .start_in_block = local.start},
         {local.start.begin(), local.start.end()}});
}

void LocalBlock::visit_ghosts(const GhostBox& ghosts, const PieceVisitor& visit) const {
  Box local{halo_.low(), ghosts.cells.extent};
  for (std::size_t axis = 0; axis < local.start.size(); ++axis)
    local.start[axis] += static_cast<std::uint64_t>(ghosts.local_start[axis]);
  visit({.cells = {.box = ghosts.cells,
                   .values = cropped(with_halo_.values, local),
                   .mask = has_mask() ? cropped(with_halo_.mask, local) : nullptr,
                   .kind = ghosts.face.empty() ? Piece::Kind::Halo : Piece::Kind::Boundary,
                   .layer = ghosts.layer},
         .local_start = ghosts.local_start,
         .ghosts = &ghosts});
}

void LocalBlock::visit_rows(const Box& rows, Piece::Kind kind, bool must_be_valid,
                            const PieceVisitor& visit) const {
  const bool copies = kind == Piece::Kind::Copy;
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
      if (!must_be_valid) continue;
      fail("the id {}{} is outside the array, whose {} rows count from {}", id.negative ? "-" : "",
           id.magnitude, placement_.global[0], call_.index_base);
    }
    by_id.emplace_back(static_cast<std::uint64_t>(id.magnitude) - call_.index_base, row);
  }
  if (by_id.empty()) return;
  if (!std::is_sorted(by_id.begin(), by_id.end())) std::sort(by_id.begin(), by_id.end());

  BlockPiece sorted_rows{{.box = whole(rows.extent), .kind = kind}, Strides(rows.start.size(), 0)};
  sorted_rows.local_start[0] = static_cast<std::int64_t>(rows.start[0]);
  Piece& piece = sorted_rows.cells;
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
  piece.values = in_order(*held_.values);
  if (has_mask()) piece.mask = in_order(*held_.mask);
  std::vector<std::uint64_t> sorted_ids(by_id.size());
  std::transform(by_id.begin(), by_id.end(), sorted_ids.begin(), [](const auto& pair) { return pair.first; });
  for (std::size_t i = 0; call_.role != CheckRole::Check && i < by_id.size(); ++i)
    sorted_rows.local_rows.push_back(by_id[i].second);
  by_id = decltype(by_id)();
  piece.ids = dense_array(data_type_of(ElementType::U64), {sorted_ids.size()}, sorted_ids.data());
  visit(sorted_rows);
}

}  // namespace assay::capture
