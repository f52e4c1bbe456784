#include "paged/distribution.hpp"

#include <algorithm>
#include <cmath>

#include "core/fail.hpp"

namespace assay::paged {
namespace {

/// Most small numbers divide it, so most shares are exact.
constexpr std::size_t kRoundPages = 2520;

}  // namespace

PageDistribution::PageDistribution(const std::vector<double>& weights) : turns_(weights.size()) {
  double largest = 0;
  for (const double weight : weights) {
    if (!std::isfinite(weight) || weight < 0) fail("a device's weight cannot be {}", weight);
    largest = std::max(largest, weight);
  }
  if (largest == 0) fail("at least one device needs a weight above 0");
  // As in the Sainte-Lague method of apportionment, every prefix of the pages is then shared in proportion.
  const auto priority = [&](std::size_t device) {
    return weights[device] / largest / static_cast<double>(2 * turns_[device].size() + 1);
  };
  for (std::size_t turn = 0; turn < kRoundPages; ++turn) {
    std::size_t next = 0;
    for (std::size_t device = 1; device < weights.size(); ++device) {
      if (priority(device) > priority(next)) next = device;
    }
    round_.push_back({next, turns_[next].size()});
    turns_[next].push_back(turn);
  }
}

PageDistribution::DeviceSlot PageDistribution::slot_of(std::size_t page) const {
  const auto [device, slot] = round_[page % kRoundPages];
  return {device, page / kRoundPages * turns_[device].size() + slot};
}

std::size_t PageDistribution::page_at(const DeviceSlot& place) const {
  const std::vector<std::size_t>& turns = turns_[place.device];
  return place.slot / turns.size() * kRoundPages + turns[place.slot % turns.size()];
}

std::size_t PageDistribution::share(std::size_t device, std::size_t pages) const {
  const std::vector<std::size_t>& turns = turns_[device];
  const auto in_last_round =
      std::lower_bound(turns.begin(), turns.end(), pages % kRoundPages) - turns.begin();
  return pages / kRoundPages * turns.size() + static_cast<std::size_t>(in_last_round);
}

}  // namespace assay::paged
