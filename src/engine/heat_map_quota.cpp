#include "engine/heat_map_quota.hpp"

#include <algorithm>
#include <bit>

namespace assay {

HeatMapQuota::HeatMapQuota(const EngineOptions& options)
    : size_(options.pictures),
      room_for_repeats_(options.pictures / 4),
      max_cells_(options.max_heat_map_cells),
      memory_bytes_(options.memory_bytes) {}

bool HeatMapQuota::has_room(const HeatMapSlot& slot, std::uint64_t cells) const {
  const auto is_earlier = [&](std::uint64_t position) { return position < slot.position; };
  if (cells > max_cells_ || std::ranges::count_if(drawn_, is_earlier) >= size_) return false;
  const auto found = failures_.find(slot.series);
  return found == failures_.end() || (room_for_repeats_ > 0 && std::has_single_bit(found->second + 1));
}

void HeatMapQuota::count_failure(const HeatMapSlot& slot, bool is_drawn) {
  if (is_drawn) drawn_.push_back(slot.position);
  if (slot.series.empty() || drawn_.size() >= size_) return;
  if (++failures_[slot.series] > 1 && is_drawn) --room_for_repeats_;
}

}  // namespace assay
