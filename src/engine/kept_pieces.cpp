#include "engine/kept_pieces.hpp"

#include <algorithm>
#include <cstring>

#include "core/buffer.hpp"
#include "core/strided.hpp"

namespace assay {
namespace {

/// So many pieces are kept as they are, and so is any that is not small.
constexpr std::size_t kFewPieces = 64;
constexpr std::uint64_t kSmallPieceBytes = 256 << 10;
/// What a piece takes beside its values, and the most that those of all arrays take while they wait to be
/// joined.
constexpr std::uint64_t kPieceOverheadBytes = 1 << 10;
constexpr std::uint64_t kMostPendingBytes = 8 << 20;

constexpr std::array kPieceArrays{&Piece::values, &Piece::mask, &Piece::ids};

/// Makes an array like `model`, of another shape, whose memory `fill` is given.
template <class Fill>
ArrayPtr filled_like(const Array& model, const Shape& shape, Fill fill) {
  const auto memory = std::make_shared<Buffer>();
  fill(memory->reserve(byte_count(shape, model.info().type.size)));
  return dense_array(model.info().type, shape, memory->data(), memory);
}

void copy_all(const Array& array, std::byte* out) {
  const ArrayInfo& info = array.info();
  std::memcpy(out, array.reader(0)->read(whole(info.shape)), byte_count(info.shape, info.type.size));
}

Piece joined_boxes(const Box& box, std::span<const Piece> pieces) {
  Piece joined{box, nullptr};
  for (const auto member : kPieceArrays) {
    if (!(pieces[0].*member)) continue;
    const std::size_t size = (pieces[0].*member)->info().type.size;
    const Strides strides = row_major_strides(box.extent, size);
    joined.*member = filled_like(*(pieces[0].*member), box.extent, [&](std::byte* out) {
      for (const Piece& piece : pieces) {
        const Shape& extent = piece.box.extent;
        copy_box(extent, size, (piece.*member)->reader(0)->read(whole(extent)),
                 row_major_strides(extent, size), out + offset_of(piece.box.start, box.start, strides),
                 strides);
      }
    });
  }
  return joined;
}

Piece joined_rows(std::span<const Piece> pieces) {
  std::vector<std::pair<std::uint64_t, std::size_t>> rows_by_id;
  for (const Piece& piece : pieces) {
    for (const std::uint64_t id : piece.read_ids()) rows_by_id.emplace_back(id, rows_by_id.size());
  }
  std::ranges::sort(rows_by_id);
  Piece joined{pieces[0].box, nullptr};
  joined.box.extent[0] = rows_by_id.size();
  Buffer unsorted;
  for (const auto member : kPieceArrays) {
    if (!(pieces[0].*member)) continue;
    Shape shape = (pieces[0].*member)->info().shape;
    shape[0] = 1;
    const std::uint64_t row_bytes = byte_count(shape, (pieces[0].*member)->info().type.size);
    shape[0] = rows_by_id.size();
    std::byte* next = unsorted.reserve(shape[0] * row_bytes);
    for (const Piece& piece : pieces)
      copy_all(*(piece.*member), std::exchange(next, next + piece.box.extent[0] * row_bytes));
    joined.*member = filled_like(*(pieces[0].*member), shape, [&](std::byte* out) {
      for (const auto& [id, row] : rows_by_id)
        std::memcpy(std::exchange(out, out + row_bytes), unsorted.data() + row * row_bytes, row_bytes);
    });
  }
  return joined;
}

}  // namespace

void KeptPieces::add(const Piece& piece, PieceStore& store) {
  std::uint64_t size_bytes = kPieceOverheadBytes;
  for (const auto member : kPieceArrays)
    size_bytes +=
        piece.*member ? byte_count((piece.*member)->info().shape, (piece.*member)->info().type.size) : 0;
  if (kept_.size() < kFewPieces || size_bytes > kSmallPieceBytes) return kept_.push_back(store.keep(piece));
  Piece& copy = pending_.emplace_back(Piece{piece.box, nullptr});
  for (const auto member : kPieceArrays) {
    if (const ArrayPtr& array = piece.*member)
      copy.*member = filled_like(*array, array->info().shape, [&](std::byte* out) { copy_all(*array, out); });
  }
  pending_bytes_ += size_bytes;
  std::uint64_t& of_all_arrays = store.held().pending_bytes;
  of_all_arrays += size_bytes;
  if (of_all_arrays > kMostPendingBytes && pending_bytes_ > kSmallPieceBytes / 4) join_pending(store);
}

const std::vector<Piece>& KeptPieces::all(PieceStore& store) {
  join_pending(store);
  return kept_;
}

void KeptPieces::join_pending(PieceStore& store) {
  if (std::ranges::any_of(pending_, [](const Piece& piece) { return piece.mask != nullptr; })) {
    for (Piece& piece : pending_) piece.mask = piece.mask ? piece.mask : full_mask(piece.box.extent);
  }
  // Each run of pieces makes up a box. Tiles become rows of tiles, and those become larger boxes.
  std::vector<std::pair<Box, std::size_t>> runs;
  for (const Piece& piece : pending_) {
    runs.emplace_back(piece.box, 1);
    for (; runs.size() > 1 && (piece.ids || continues(runs.end()[-2].first, runs.back().first));
         runs.pop_back())
      runs.end()[-2] = {hull(runs.end()[-2].first, runs.back().first),
                        runs.end()[-2].second + runs.back().second};
  }
  std::span<const Piece> rest = pending_;
  for (const auto& [box, count] : runs) {
    kept_.push_back(
        store.keep(rest[0].ids ? joined_rows(rest.first(count)) : joined_boxes(box, rest.first(count))));
    rest = rest.subspan(count);
  }
  pending_ = {};
  store.held().pending_bytes -= std::exchange(pending_bytes_, 0);
}

}  // namespace assay
