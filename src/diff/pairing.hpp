#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "blocks/plan.hpp"
#include "core/text.hpp"

// Matching the names that two groups or folders hold.

namespace assay {

/// A name, and which sides have it.
struct PairedName {
  std::string name;
  Pair<bool> present;
};

/// The names of either side, in natural order.
[[nodiscard]] inline std::vector<PairedName> pair_names(Pair<std::vector<std::string>> names) {
  const bool alike = names[0] == names[1];  // As they usually are, which halves the sorting.
  std::vector<PairedName> all;
  for (std::size_t side = 0; side < (alike ? 1 : 2); ++side) {
    for (std::string& name : names[side]) all.push_back({std::move(name), {side == 0, alike || side == 1}});
  }
  std::sort(all.begin(), all.end(), [](const PairedName& first, const PairedName& second) {
    return natural_less(first.name, second.name);
  });
  std::vector<PairedName> paired;
  for (PairedName& next : all) {
    if (paired.empty() || paired.back().name != next.name) {
      paired.push_back(std::move(next));
    } else {
      for (std::size_t side = 0; side < 2; ++side) paired.back().present[side] |= next.present[side];
    }
  }
  return paired;
}

}  // namespace assay
