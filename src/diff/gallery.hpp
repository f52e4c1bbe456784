#pragma once

#include <assay/diff.hpp>
#include <mutex>
#include <vector>

#include "blocks/sweep.hpp"
#include "compare/type_pairing.hpp"
#include "core/ranks.hpp"
#include "diff/portion.hpp"

namespace assay {

/// Gives pictures to the first failures of a report, whatever the order in which threads find them. It may
/// paint some more, which `keep_first_pictures` drops.
class Gallery {
 public:
  /// It passes over arrays of more than `max_pictured` elements.
  Gallery(const DiffOptions& options, std::uint64_t max_pictured)
      : room_(options.pictures), max_pictured_(max_pictured), memory_bytes_(options.memory_bytes) {}

  /// Collective, and each rank reads its `region`. `place` is the entry's in the report. If the pictures
  /// cannot be made, the entry stays as it is.
  void paint(const Pair<const Array*>& arrays, const TypePairing& pairing, const Box& region,
             const Resources& resources, const Ranks& ranks, std::size_t place, ArrayReport& entry);

 private:
  unsigned room_;
  std::uint64_t max_pictured_;
  std::uint64_t memory_bytes_;
  /// Held while painting, so that only one canvas takes memory.
  std::mutex mutex_;
  std::vector<std::size_t> places_;
};

/// Where an entry's pictures go. With no gallery, it gets none.
struct GalleryPlace {
  Gallery* gallery = nullptr;
  std::size_t place = 0;
};

/// Leaves pictures to the first `count` entries of all ranks that have them. Collective. `positions` are
/// those of this rank's entries.
void keep_first_pictures(const Ranks& ranks, unsigned count, const std::vector<Position>& positions,
                         Report& report);

}  // namespace assay
