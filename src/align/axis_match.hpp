#pragma once

// Matches the positions along one axis of the reference with those of the candidate, by their coordinates.

#include <array>
#include <deque>

#include "align/coordinates.hpp"
#include "core/gather.hpp"

namespace assay {

struct AxisMatch {
  /// The positions of the coordinates that both sides have, in the reference's order.
  std::array<IndexMap, 2> positions = {};
  CoordinateScale scale = CoordinateScale();
  /// A coordinate that one side lacks, in words. Empty if there is none.
  std::string unmatched = {};
  /// Likewise, but only within the range that both sides have.
  std::string unmatched_inside = {};
  /// What each side has beyond that range, in words. Empty if it has nothing.
  std::array<std::string, 2> beyond = {};
  /// Why the coordinates cannot be matched at all.
  std::string error = {};
};

/// Remembers its latest matches, since the variables of a file share a few axes.
class AxisMatcher {
 public:
  explicit AxisMatcher(std::uint64_t memory_bytes) : memory_bytes_(memory_bytes) {}

  /// Both axes must have coordinates. Unless `finds_repeats`, axes that are stored alike are not sorted.
  [[nodiscard]] AxisMatch match(const std::array<Axis, 2>& axes, const std::array<std::string, 2>& files,
                                bool finds_repeats);

 private:
  struct Known {
    std::array<std::weak_ptr<const Array>, 2> values;
    bool finds_repeats;
    AxisMatch match;
  };

  std::uint64_t memory_bytes_;
  std::deque<Known> known_;
};

}  // namespace assay
