#pragma once

#include <cstddef>
#include <vector>

namespace assay::paged {

/// Deals pages out to devices in proportion to their weights. Neighbours go to different devices, so that a
/// sweep uses them all at once. Each device has its pages in order.
class Dealer {
 public:
  struct Place {
    std::size_t device;
    /// Among that device's pages.
    std::size_t slot;
  };

  /// The weights must be finite, none negative, and not all 0.
  explicit Dealer(const std::vector<double>& weights);

  [[nodiscard]] Place place_of(std::size_t page) const;
  [[nodiscard]] std::size_t page_at(const Place& place) const;
  /// How many of the first `pages` a device has.
  [[nodiscard]] std::size_t share(std::size_t device, std::size_t pages) const;

 private:
  /// One round of the deal, which repeats.
  std::vector<Place> round_;
  /// For each device, its turns in a round.
  std::vector<std::vector<std::size_t>> turns_;
};

}  // namespace assay::paged
