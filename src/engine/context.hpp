#pragma once

// What a comparison may use: ranks, threads, memory, and room for the things that explain a failure.

#include "blocks/sweep.hpp"
#include "core/ranks.hpp"

namespace assay {

class HeatMapQuota;
class PieceStore;

/// All that it points to must outlive the comparisons that use it.
struct Context {
  Resources resources;
  const Ranks& ranks = *single_process();
  /// Whether failures get findings.
  bool explain = false;
  /// With none, failures get no heat maps.
  HeatMapQuota* heat_maps = nullptr;
  /// Holds copies of the pieces that are needed again. With none, every piece must outlive its comparison.
  PieceStore* store = nullptr;
};

}  // namespace assay
