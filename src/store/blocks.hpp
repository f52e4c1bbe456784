#pragma once

#include <memory>
#include <vector>

#include "core/array.hpp"
#include "core/buffer.hpp"
#include "core/placement.hpp"

// The blocks that one rank gives to a transfer or takes from it. Boxes are global, and not empty.
namespace assay {

struct Outgoing {
  Box box;
  /// In the dataset's own type.
  std::shared_ptr<const Array> values;
  /// Whether reading all of `box` at once copies nothing.
  bool in_place = false;
};

struct Incoming {
  Box box;
  DataType type;
  /// The element at the start of `box`.
  std::byte* data;
  Strides strides;
};

/// A block of the caller's memory as an array in global coordinates. Throws on a null pointer to cells.
[[nodiscard]] std::shared_ptr<const Array> array_at(const void* data, const DataType& type,
                                                    const Placement& placement);

/// Reads pieces of outgoing blocks, with one reader's buffers at a time.
class PieceReader {
 public:
  /// Dense, and valid until the next call.
  const std::byte* read(const Outgoing& block, const Box& piece);

 private:
  const Array* array_ = nullptr;
  std::unique_ptr<Reader> reader_;
};

/// Puts pieces into incoming blocks.
class PieceWriter {
 public:
  explicit PieceWriter(DataType stored) : stored_(std::move(stored)) {}

  /// Where the piece can be read to directly, if it is dense there and needs no conversion; else null.
  [[nodiscard]] std::byte* place_of(const Incoming& block, const Box& piece) const;
  /// `values` is the piece's first element, in the stored type.
  void write(const Incoming& block, const Box& piece, const std::byte* values, const Strides& strides);
  void write(const Incoming& block, const Box& piece, const std::byte* dense);

 private:
  DataType stored_;
  Buffer gathered_;
  Buffer converted_;
};

template <class Block>
[[nodiscard]] std::vector<Box> boxes_of(const std::vector<Block>& blocks) {
  std::vector<Box> boxes;
  boxes.reserve(blocks.size());
  for (const Block& block : blocks) boxes.push_back(block.box);
  return boxes;
}

}  // namespace assay
