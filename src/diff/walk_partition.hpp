#pragma once

#include <algorithm>
#include <compare>
#include <cstdint>
#include <string>
#include <vector>

#include "core/ranks.hpp"
#include "rules/rules.hpp"

// Dividing a walk over two trees among ranks, and remembering where each entry belongs in the report.

namespace assay {

/// Where an entry comes in the report that one process would write.
struct EntryPosition {
  /// For an entry that any rank may have made, such as the error of a group that all walk.
  static constexpr std::uint64_t kAnyRank = UINT64_MAX;

  std::uint64_t unit = 0;
  std::uint64_t entry = 0;

  auto operator<=>(const EntryPosition&) const = default;
};

/// A pair of arrays that the walk left for later, to be given out by size: large ones, and those that share a
/// factor.
struct LargeArrays {
  /// The names that lead to them from the roots.
  std::vector<std::string> route;
  /// The reference's, without its path.
  std::string own_name;
  Policy policy;
  std::uint64_t size_bytes = 0;
  /// Whether several ranks can each take a part.
  bool divisible = false;
  EntryPosition position;
  /// With what is known so far.
  ArrayReport entry;
  /// The name of the group whose factor they carry, if their policy says that they share one.
  std::string sharing_group = {};
};

/// One rank's part of a walk. All ranks walk the top of the trees alike, and meet the same units of work
/// there in the same order: arrays, and subtrees of wide groups. So they agree on who takes each without any
/// message.
class WalkPartition {
 public:
  explicit WalkPartition(const Ranks& ranks) : rank_(ranks.rank()), ranks_(ranks.size()) {}

  [[nodiscard]] bool is_all() const { return ranks_ == 1; }
  /// The children of a wide group are given out unopened, with all that is below them, in batches of this
  /// many: neighbours share their part of a file's index. It is 0 for a group that is not wide.
  [[nodiscard]] std::size_t batch_size_for(std::size_t children) const {
    if (children < std::max(kWideGroup, std::size_t{4} * ranks_)) return 0;
    return std::clamp(children / ranks_ / kWideGroup, std::size_t{1}, kWideGroup);
  }

  void note(const std::string& name) { names_hash_ = names_hash_ * kMix + std::hash<std::string>()(name); }

  /// Starts the next unit, and says whether this rank takes it. Turns shift in each round, so that no
  /// repeating pattern of sizes falls to one rank.
  bool takes(const std::string& name) {
    note(name);
    const std::uint64_t round = unit_ / ranks_;
    return (unit_++ + (round * kMix >> 32)) % ranks_ == rank_;
  }

  [[nodiscard]] std::uint64_t unit() const { return unit_; }
  /// Equal on ranks that have met the same units.
  [[nodiscard]] std::uint64_t names_hash() const { return names_hash_; }

 private:
  static constexpr std::size_t kWideGroup = 64;
  static constexpr std::uint64_t kMix = 0x9e3779b97f4a7c15;

  unsigned rank_;
  unsigned ranks_;
  std::uint64_t unit_ = 0;
  std::uint64_t names_hash_ = 0;
};

}  // namespace assay
