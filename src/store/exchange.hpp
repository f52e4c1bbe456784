#pragma once

#include <optional>
#include <vector>

#include "core/ranks.hpp"
#include "store/blocks.hpp"

// Two-phase I/O: ranks swap pieces of their blocks, so that each reads or writes a few long parts of the file
// in place of many short ones.

namespace assay {

/// Every rank's boxes, by rank.
using Decomposition = std::vector<std::vector<Box>>;

/// The smallest box around them. Unset if there are none.
[[nodiscard]] std::optional<Box> hull_of(const Decomposition& boxes);

/// Moves values between blocks of any shape and *windows*, which are long runs of a file or whole chunks.
/// In each round, every rank holds one window and trades pieces with one other rank at a time, so that its
/// buffers stay the size of a window however many ranks there are.
class Exchange {
 public:
  /// A rank's window in one round.
  struct Window {
    /// The parts of it that lie in blocks. None if it has nothing to do.
    std::vector<Box> pieces;
    /// Around the pieces, in whole rows or chunks of the window.
    Box region;

    /// Only for pieces that do not overlap.
    [[nodiscard]] bool is_covered() const;
  };

  /// There must be a box. Local failures go to `error`, and the trading goes on, with values that mean
  /// nothing.
  Exchange(const Ranks& ranks, const Decomposition& boxes, const ArrayInfo& info, DeferredError& error);

  [[nodiscard]] std::uint64_t rounds() const { return divide_up(window_count(), ranks_.size()); }
  [[nodiscard]] Window window(std::uint64_t round) const;

  /// Fills in the pieces of this rank's window, whose region lies dense at `values`. Collective.
  void collect(std::uint64_t round, const std::vector<Outgoing>& blocks, const Window& own,
               std::byte* values);
  /// The reverse. `values` may be null after a failure.
  void spread(std::uint64_t round, const Window& own, const std::byte* values,
              const std::vector<Incoming>& blocks);

  /// Enough for any window's region.
  [[nodiscard]] std::size_t window_bytes() const { return window_bytes_; }

 private:
  struct Piece {
    std::size_t block;
    Box box;
    std::size_t offset_bytes;
  };
  struct Message {
    std::vector<Piece> pieces;
    std::size_t size_bytes = 0;
  };

  /// What passes between the blocks of one rank and the window of another. Both ranks work it out alike.
  [[nodiscard]] std::vector<Message> messages(unsigned block_rank, unsigned window_rank,
                                              std::uint64_t round) const;
  [[nodiscard]] std::uint64_t window_count() const { return met_.empty() ? windows_.size() : met_.size(); }
  template <class Trade>
  void for_each_trade(std::uint64_t round, Trade sendrecv) const;

  const Ranks& ranks_;
  const Decomposition& boxes_;
  const ArrayInfo& info_;
  DeferredError& error_;
  Shape window_shape_;
  Grid windows_;
  /// If the boxes are scattered, the numbers of the windows that they meet.
  std::vector<std::uint64_t> met_;
  std::size_t window_bytes_;
  Buffer from_blocks_;
  Buffer from_window_;
  PieceReader reader_;
  PieceWriter writer_;
};

}  // namespace assay
