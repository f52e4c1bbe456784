#include "diff/axis_names.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "blocks/plan.hpp"
#include "engine/entries.hpp"

namespace assay {
namespace {

using AxisNames = std::vector<std::string>;

/// Those of `names` that `others` has too, in their own order.
AxisNames shared_names(AxisNames names, const AxisNames& others) {
  std::erase_if(names,
                [&](const std::string& name) { return std::count(others.begin(), others.end(), name) == 0; });
  return names;
}

}  // namespace

bool compare_axis_names(const ArrayPair& pair, ArrayReport& entry, std::vector<std::string>& warnings) {
  const Pair<const ArrayInfo*> infos{&pair.arrays[0]->info(), &pair.arrays[1]->info()};
  Pair<AxisNames> names;
  for (std::size_t side = 0; side < 2; ++side) {
    for (const Axis& axis : pair.axes.at(side)) names.at(side).push_back(axis.name);
  }
  if (names[0].size() != names[1].size() || names[0] == names[1]) return true;
  const std::string difference = fmt::format("dimensions ({}) in the reference, and ({}) in the candidate",
                                             fmt::join(names[0], ", "), fmt::join(names[1], ", "));
  const Pair<AxisNames> shared{shared_names(names[0], names[1]), shared_names(names[1], names[0])};
  const bool is_reordered = shared[0] != shared[1] && std::is_permutation(shared[0].begin(), shared[0].end(),
                                                                          shared[1].begin(), shared[1].end());
  if (!is_reordered || infos[0]->shape != infos[1]->shape) {
    warnings.push_back(entry.name + " has the " + difference);
    return true;
  }
  entry.reference = describe(*infos[0]);
  entry.candidate = describe(*infos[1]);
  add_reason(entry, Reason::Shape);
  if (entry.verdict != Verdict::Error) entry.message = difference;
  return false;
}

}  // namespace assay
