#include "diff/shared_fits.hpp"

#include <map>

#include "core/fail.hpp"
#include "engine/entries.hpp"

namespace assay {

std::vector<std::string> settle_shared_fits(std::vector<Contribution> contributions,
                                            std::vector<LargeArrays>& arrays) {
  std::sort(
      contributions.begin(), contributions.end(),
      [](const Contribution& first, const Contribution& second) { return first.position < second.position; });
  struct Sharers {
    Overlap overlap;
    std::vector<LargeArrays*> arrays;
  };
  std::map<std::pair<std::string, std::size_t>, Sharers> groups;
  for (const Contribution& part : contributions) {
    LargeArrays& own = arrays.at(part.position);
    if (!part.error.empty()) add_error(own.entry, Error(part.error));
    if (!part.overlap) continue;
    Sharers& sharers = groups[{own.sharing_group, own.policy.equivalence.rule}];
    sharers.overlap.merge(*part.overlap);
    sharers.arrays.push_back(&own);
  }

  std::vector<std::string> warnings;
  for (const auto& [key, sharers] : groups) {
    const LargeArrays& first = *sharers.arrays[0];
    if (sharers.arrays.size() == 1) {
      warnings.push_back(fmt::format(R"({} has fit = "group", but no other array in {} shares its factor)",
                                     first.entry.name, key.first.empty() ? "." : key.first));
    }
    try {
      const UpTo up_to = first.policy.equivalence.up_to.value();
      const Fit fit{up_to, fitted_factor(up_to, sharers.overlap), sharers.arrays.size()};
      for (LargeArrays* sharer : sharers.arrays) sharer->policy.equivalence.fit = fit;
    } catch (const Error& error) {
      for (LargeArrays* sharer : sharers.arrays) add_error(sharer->entry, error);
    }
  }
  return warnings;
}

}  // namespace assay
