#pragma once

// Decides which device holds each page of a paged array.

#include <cstddef>
#include <vector>

namespace assay::paged {

/// Assigns pages to devices in proportion to their weights. Neighbours go to different devices, so that a
/// sweep uses them all at once. Each device has its pages in order.
class PageDistribution {
 public:
  struct DeviceSlot {
    std::size_t device;
    /// Among that device's pages.
    std::size_t slot;
  };

  /// The weights must be finite, none negative, and not all 0.
  explicit PageDistribution(const std::vector<double>& weights);

  [[nodiscard]] DeviceSlot slot_of(std::size_t page) const;
  [[nodiscard]] std::size_t page_at(const DeviceSlot& place) const;
  /// How many of the first `pages` a device has.
  [[nodiscard]] std::size_t share(std::size_t device, std::size_t pages) const;

 private:
  /// The assignment of the first pages, which repeats.
  std::vector<DeviceSlot> round_;
  /// For each device, its turns in a round.
  std::vector<std::vector<std::size_t>> turns_;
};

}  // namespace assay::paged
