#pragma once

#include "capture/claims.hpp"
#include "engine/value_comparison.hpp"
#include "findings/evidence.hpp"

// Findings for an array that a program checks in pieces. Each piece is examined while it is at hand.
namespace assay::capture {

/// What one rank has seen of one array.
struct Testimony {
  std::vector<Box> blocks;
  /// Unset unless a piece fails.
  std::optional<findings::Evidence> evidence;
  /// Whether a piece that fails could not be examined.
  bool is_incomplete = false;
};

class Witness {
 public:
  Witness(bool is_wanted, unsigned ranks) : is_wanted_(is_wanted), ranks_(ranks) {}

  /// Notes where the block of a claim lies.
  void see(const Claim& claim, Testimony& testimony) const;
  /// `values` has compared the piece, and no other, by the values of `candidate`.
  void examine(const ArrayPtr& reference, const ArrayPtr& candidate, const Piece& piece,
               const ValueComparison& values, const Resources& resources, Testimony& testimony);
  /// For a whole array that may be the reference with its axes in another order.
  void examine_shape(const ArrayPtr& reference, const Claim& claim, const Piece& piece, const Policy& policy,
                     const Resources& resources, Testimony& testimony) const;
  void end_step() { runs_held_ = 0; }

 private:
  bool is_wanted_;
  unsigned ranks_;
  std::uint64_t runs_held_ = 0;
};

/// Gives findings to a failed entry. `by_rank` is null for ranks that saw none of it.
void conclude(const Claim& claim, const DataType& reference, const std::vector<const Testimony*>& by_rank,
              std::uint64_t memory_bytes, ArrayReport& entry);

}  // namespace assay::capture
