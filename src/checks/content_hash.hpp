#pragma once

// A 128-bit hash of an array's bits. It is a sum over the elements, each mixed with its global index, so
// pieces add up to the same hash however the array is split. It tells whether replicated copies differ, and
// whether an input repeats an array that is stored already.

#include <algorithm>
#include <span>

#include "engine/piece.hpp"
#include "fingerprint/fingerprint.hpp"

namespace assay::capture {

struct ContentHash {
  fingerprint::Hash values;
  /// Of the cells that masks leave out.
  fingerprint::Hash mask;
  /// The hash stands for the array only once this is all of its cells.
  std::uint64_t cells = 0;

  bool operator==(const ContentHash&) const = default;
  /// `shape` is that of the whole array.
  void add(const Piece& piece, const Shape& shape);
  void merge(const ContentHash& other);
};

/// Calls `visit(position, index, count)` for each run of a box within a piece whose cells lie end to end in
/// the array too. `position` is flat in the box and `index` in the array. `ids` are the piece's, if it has
/// any.
template <class Visit>
void for_each_global_run(const Box& box, const Shape& piece_start, std::span<const std::uint64_t> ids,
                         const Shape& shape, Visit visit) {
  Box global = box;
  for (std::size_t axis = 0; axis < shape.size(); ++axis) global.start[axis] += piece_start[axis];
  const std::uint64_t count = element_count(box.extent);
  if (ids.empty()) {
    const std::uint64_t length = run_length(box.extent, shape);
    for (std::uint64_t position = 0; position < count; position += length)
      visit(position, flat_index_within(global, position, shape), length);
    return;
  }
  const std::uint64_t per_row = element_count(shape) / shape[0];
  const std::uint64_t in_box = count / box.extent[0];
  const std::uint64_t length = std::min(run_length(box.extent, shape), in_box);
  global.start[0] = 0;
  for (std::uint64_t position = 0; position < count; position += length) {
    const std::uint64_t in_row = in_box == per_row ? 0 : flat_index_within(global, position % in_box, shape);
    visit(position, ids[box.start[0] + position / in_box] * per_row + in_row, length);
  }
}

}  // namespace assay::capture
