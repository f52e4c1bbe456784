#pragma once

// The public options of a comparison, and beside them those that only Assay's own commands set.

#include <assay/diff.hpp>
#include <cstdint>
#include <functional>

namespace assay {

class Source;

struct EngineOptions : DiffOptions {
  EngineOptions() = default;
  EngineOptions(DiffOptions options) : DiffOptions(std::move(options)) {}

  /// A larger array gets no heat map. A terminal's small map is not worth another pass over a large array.
  std::uint64_t max_heat_map_cells = UINT64_MAX;
  /// Whether the entry of a compound lists all of its members, and not only those that fail.
  bool lists_passing_members = false;
  /// If set, it gives the limits of each pair of arrays, which `limits` and rules then override.
  std::function<Limits(Source& reference, Source& candidate)> limits_of_arrays;
};

}  // namespace assay
