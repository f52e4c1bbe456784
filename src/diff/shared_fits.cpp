#include "diff/shared_fits.hpp"

#include <algorithm>

#include "core/fail.hpp"
#include "engine/entries.hpp"
#include "engine/shared_factors.hpp"

namespace assay {

std::vector<std::string> fit_shared_factors(std::vector<Contribution> contributions,
                                            std::vector<LargeArrays>& arrays) {
  std::sort(
      contributions.begin(), contributions.end(),
      [](const Contribution& first, const Contribution& second) { return first.position < second.position; });
  SharedFactors factors;
  std::vector<LargeArrays*> sharers;
  for (const Contribution& part : contributions) {
    LargeArrays& own = arrays.at(part.position);
    if (!part.error.empty()) add_error(own.entry, Error(part.error));
    if (!part.overlap) continue;
    factors.add(own.sharing_group, own.policy.equivalence, own.entry.name, *part.overlap);
    sharers.push_back(&own);
  }
  for (LargeArrays* own : sharers) {
    try {
      own->policy.equivalence.fit = factors.fit(own->sharing_group, own->policy.equivalence);
    } catch (const Error& error) {
      add_error(own->entry, error);
    }
  }
  return factors.take_warnings();
}

}  // namespace assay
