#include "store/exchange.hpp"

#include <algorithm>
#include <set>

namespace assay {
namespace {

/// A window, two messages and a converted piece make 64 MiB.
constexpr std::uint64_t kMaxWindowBytes = 16 << 20;
/// Small windows stay in cache, and more ranks need larger ones, to keep each message worth sending.
constexpr std::uint64_t kWindowBytesPerRank = 512 << 10;

Shape window_shape(const ArrayInfo& info, unsigned ranks) {
  const std::size_t size = info.type.size;
  Shape unit(info.shape.size(), 1);
  std::uint64_t size_bytes = kWindowBytesPerRank * std::max(ranks, 2U);
  if (!info.chunk.empty()) {
    for (std::size_t axis = 0; axis < unit.size(); ++axis)
      unit[axis] = std::min(info.chunk[axis], info.shape[axis]);
    size_bytes = std::min(byte_count(info.shape, size) / ranks, kMaxWindowBytes / 2);
  }
  return grow(unit, info.shape, std::max<std::uint64_t>(std::min(size_bytes, kMaxWindowBytes) / size, 1));
}

/// Grows a box to whole cells of a lattice, within the array.
Box rounded_out(Box box, const Shape& cell, const Shape& shape) {
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    const std::uint64_t end = std::min(divide_up(end_of(box, axis), cell[axis]) * cell[axis], shape[axis]);
    box.start[axis] -= box.start[axis] % cell[axis];
    box.extent[axis] = end - box.start[axis];
  }
  return box;
}

/// The cells that make a box inside a window one run of the file: whole rows, unless it lies within one.
Shape rows_for(const Box& box, const Shape& window) {
  Shape cell = window;
  for (std::size_t axis = 0; axis < cell.size(); ++axis) {
    cell[axis] = 1;
    if (box.extent[axis] > 1) break;
  }
  return cell;
}

/// None if the boxes may well meet most of them.
std::vector<std::uint64_t> windows_met(const Decomposition& boxes, const Grid& windows, const Shape& window) {
  std::vector<Grid> parts;
  std::uint64_t meetings = 0;
  for (const std::vector<Box>& of_rank : boxes) {
    for (const Box& box : of_rank) {
      meetings += parts.emplace_back(Grid::aligned(box, window)).size();
      if (meetings > windows.size() / 2) return {};
    }
  }
  std::set<std::uint64_t> met;
  for (const Grid& of_box : parts) {
    for (std::uint64_t i = 0; i < of_box.size(); ++i) met.insert(windows.number_of_cell_at(of_box[i].start));
  }
  return {met.begin(), met.end()};
}

}  // namespace

std::optional<Box> hull_of(const Decomposition& boxes) {
  std::optional<Box> around;
  for (const std::vector<Box>& of_rank : boxes) {
    for (const Box& box : of_rank) around = around ? hull(*around, box) : box;
  }
  return around;
}

bool Exchange::Window::is_covered() const {
  std::uint64_t cells = 0;
  for (const Box& piece : pieces) cells += element_count(piece.extent);
  return cells == element_count(region.extent);
}

Exchange::Exchange(const Ranks& ranks, const Decomposition& boxes, const ArrayInfo& info,
                   DeferredError& error)
    : ranks_(ranks),
      boxes_(boxes),
      info_(info),
      error_(error),
      window_shape_(window_shape(info, ranks.size())),
      windows_(Grid::aligned(rounded_out(hull_of(boxes).value(), window_shape_, info.shape), window_shape_)),
      met_(windows_met(boxes, windows_, window_shape_)),
      window_bytes_(byte_count(window_shape_, info.type.size)),
      writer_(info.type) {
  if (ranks.size() == 1) return;
  run_and_share_error(ranks, [&] {
    from_blocks_.reserve(window_bytes_);
    from_window_.reserve(window_bytes_);
  });
}

Exchange::Window Exchange::window(std::uint64_t round) const {
  Window window;
  for (unsigned rank = 0; rank < ranks_.size(); ++rank) {
    for (Message& message : messages(rank, ranks_.rank(), round)) {
      for (Piece& piece : message.pieces) window.pieces.push_back(std::move(piece.box));
    }
  }
  if (window.pieces.empty()) return window;
  Box around = window.pieces[0];
  for (const Box& piece : window.pieces) around = hull(around, piece);
  window.region =
      rounded_out(around, info_.chunk.empty() ? rows_for(around, window_shape_) : info_.chunk, info_.shape);
  return window;
}

std::vector<Exchange::Message> Exchange::messages(unsigned block_rank, unsigned window_rank,
                                                  std::uint64_t round) const {
  std::vector<Message> all;
  const std::uint64_t number = round * ranks_.size() + window_rank;
  if (number >= window_count()) return all;
  const Box window = windows_[met_.empty() ? number : met_[number]];
  const std::vector<Box>& blocks = boxes_[block_rank];
  for (std::size_t block = 0; block < blocks.size(); ++block) {
    if (!overlap(blocks[block], window)) continue;
    Box piece = intersection(blocks[block], window);
    const std::size_t size_bytes = byte_count(piece.extent, info_.type.size);
    // Blocks that are read may overlap, and so add up to more than the window.
    if (all.empty() || all.back().size_bytes + size_bytes > window_bytes_) all.emplace_back();
    all.back().pieces.push_back({block, std::move(piece), all.back().size_bytes});
    all.back().size_bytes += size_bytes;
  }
  return all;
}

/// Calls `trade(ours, window_rank, theirs, block_rank)` with a message between this rank's blocks and the
/// window of the rank some steps ahead, and one between its window and the blocks of the rank as far behind.
template <class Trade>
void Exchange::for_each_trade(std::uint64_t round, Trade sendrecv) const {
  const unsigned self = ranks_.rank();
  for (unsigned step = 1; step < ranks_.size(); ++step) {
    const unsigned ahead = (self + step) % ranks_.size();
    const unsigned behind = (self + ranks_.size() - step) % ranks_.size();
    std::vector<Message> ours = messages(self, ahead, round);
    std::vector<Message> theirs = messages(behind, self, round);
    ours.resize(std::max(ours.size(), theirs.size()));
    theirs.resize(ours.size());
    for (std::size_t i = 0; i < ours.size(); ++i) sendrecv(ours[i], ahead, theirs[i], behind);
  }
}

void Exchange::collect(std::uint64_t round, const std::vector<Outgoing>& blocks, const Window& own,
                       std::byte* values) {
  const std::size_t size = info_.type.size;
  const Strides strides = row_major_strides(own.region.extent, size);
  const auto put = [&](const Box& piece, const std::byte* dense) {
    copy_box(piece.extent, size, dense, row_major_strides(piece.extent, size),
             values + offset_of(piece.start, own.region.start, strides), strides);
  };
  for_each_trade(round, [&](const Message& ours, unsigned to, const Message& theirs, unsigned from) {
    const std::byte* out = from_blocks_.data();
    error_.attempt([&] {
      for (const Piece& piece : ours.pieces) {
        const std::byte* dense = reader_.read(blocks[piece.block], piece.box);
        if (ours.pieces.size() == 1) {
          out = dense;
        } else {
          std::memcpy(from_blocks_.data() + piece.offset_bytes, dense, byte_count(piece.box.extent, size));
        }
      }
    });
    ranks_.sendrecv({out, ours.size_bytes}, to, {from_window_.data(), theirs.size_bytes}, from);
    error_.attempt([&] {
      for (const Piece& piece : theirs.pieces) put(piece.box, from_window_.data() + piece.offset_bytes);
    });
  });
  error_.attempt([&] {
    for (const Message& message : messages(ranks_.rank(), ranks_.rank(), round)) {
      for (const Piece& piece : message.pieces) put(piece.box, reader_.read(blocks[piece.block], piece.box));
    }
  });
}

void Exchange::spread(std::uint64_t round, const Window& own, const std::byte* values,
                      const std::vector<Incoming>& blocks) {
  const std::size_t size = info_.type.size;
  const Strides strides = row_major_strides(own.region.extent, size);
  const auto first_of = [&](const Box& piece) {
    return values + offset_of(piece.start, own.region.start, strides);
  };
  for_each_trade(round, [&](const Message& ours, unsigned from, const Message& theirs, unsigned to) {
    error_.attempt([&] {
      for (const Piece& piece : theirs.pieces) {
        copy_box(piece.box.extent, size, first_of(piece.box), strides,
                 from_window_.data() + piece.offset_bytes, row_major_strides(piece.box.extent, size));
      }
    });
    std::byte* direct = ours.pieces.size() == 1
                            ? writer_.place_of(blocks[ours.pieces[0].block], ours.pieces[0].box)
                            : nullptr;
    ranks_.sendrecv({from_window_.data(), theirs.size_bytes}, to,
                    {direct != nullptr ? direct : from_blocks_.data(), ours.size_bytes}, from);
    if (direct != nullptr) return;
    error_.attempt([&] {
      for (const Piece& piece : ours.pieces)
        writer_.write(blocks[piece.block], piece.box, from_blocks_.data() + piece.offset_bytes);
    });
  });
  error_.attempt([&] {
    for (const Message& message : messages(ranks_.rank(), ranks_.rank(), round)) {
      for (const Piece& piece : message.pieces)
        writer_.write(blocks[piece.block], piece.box, first_of(piece.box), strides);
    }
  });
}

}  // namespace assay
