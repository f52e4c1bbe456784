#pragma once

// Chooses which failures get heat maps, since each costs a pass over its array and room in the report.

#include <mutex>
#include <string>
#include <unordered_map>
#include <vector>

#include "engine/options.hpp"

namespace assay {

/// What the quota knows of an array.
struct HeatMapSlot {
  /// Its entry's position in the report.
  std::uint64_t position = 0;
  /// Shared by the checks of one field in all steps. Empty for an array that stands alone.
  std::string series = {};
};

/// The first failures of a report get heat maps, whatever the order in which threads find them. In a series,
/// only the first failure does, and while there is room the 2nd, 4th, 8th and so on.
class HeatMapQuota {
 public:
  explicit HeatMapQuota(const EngineOptions& options);

  /// The number of failures that may get one.
  [[nodiscard]] unsigned size() const { return size_; }
  [[nodiscard]] std::uint64_t memory_bytes() const { return memory_bytes_; }
  /// Whether an array of so many cells would get one if it failed now.
  [[nodiscard]] bool has_room(const HeatMapSlot& slot, std::uint64_t cells) const;
  void count_failure(const HeatMapSlot& slot, bool is_drawn);
  /// To be held around both calls and the drawing, so that only one heat map takes memory at a time.
  [[nodiscard]] std::mutex& mutex() { return mutex_; }

 private:
  unsigned size_;
  unsigned room_for_repeats_;
  std::uint64_t max_cells_;
  std::uint64_t memory_bytes_;
  std::mutex mutex_;
  std::vector<std::uint64_t> drawn_;
  std::unordered_map<std::string, std::uint64_t> failures_;
};

}  // namespace assay
