#pragma once

// Judges ghost cells. A ghost that differs while the owned cells pass is no true copy of them, so the
// exchange or the boundary condition is then at fault, unless those cells have been overwritten since.

#include <map>
#include <tuple>

#include "core/placement.hpp"
#include "engine/reference.hpp"

namespace assay {

/// The names under which failed ghosts are listed below their array.
inline constexpr const char* kHaloMember = "halo";
inline constexpr const char* kBoundaryMember = "boundary ghosts";

/// What the ghosts of one kind add up to.
struct GhostErrors {
  struct Layer {
    std::uint64_t mismatches = 0;
    /// The largest of any one piece. Pieces can repeat a cell, so their sum could exceed the array's own.
    SumOfSquares error_squares;
  };

  Summaries values;
  /// By rank, and only those in which some value differs.
  std::map<std::pair<unsigned, GhostLayer>, Layer> layers;

  void add(const Summaries& piece, unsigned rank, const GhostLayer& layer);
  void merge(const GhostErrors& other);
};

/// Lists the ghosts below `entry` if they fail. `owned` are the array's own cells, whose scale and norm the
/// limits refer to. With `proves_cause`, the entry also gets a finding that says where they lie.
void judge_ghosts(Piece::Kind kind, const GhostErrors& ghosts, const Summaries& owned, const Terms& terms,
                  bool proves_cause, ArrayReport& entry);

}  // namespace assay
