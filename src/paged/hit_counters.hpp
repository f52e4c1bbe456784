#pragma once

// Counts the cache hits of a paged array, for its statistics.

#include <array>
#include <assay/paged/pages.hpp>

namespace assay::paged {

/// A counter for each thread, so that a hit writes nothing shared. Threads beyond their number share the
/// last, and may lose counts.
class HitCounters {
 public:
  static constexpr std::size_t kCount = 512;

  [[nodiscard]] detail::HitCounter* data() { return counters_.data(); }
  /// Gives the calling thread a number first, if it has none.
  void add();
  [[nodiscard]] std::uint64_t total() const;

 private:
  std::array<detail::HitCounter, kCount> counters_{};
};

}  // namespace assay::paged
