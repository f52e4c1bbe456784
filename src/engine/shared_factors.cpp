#include "engine/shared_factors.hpp"

#include <fmt/format.h>

#include <utility>

namespace assay {

void SharedFactors::add(const std::string& group, const Equivalence& equivalence, const std::string& array,
                        const Overlap& overlap) {
  Group& own = groups_[{group, equivalence.rule}];
  if (own.arrays++ == 0) own.first_array = array;
  own.overlap.merge(overlap);
}

Fit SharedFactors::fit(const std::string& group, const Equivalence& equivalence) {
  Group& own = groups_.at({group, equivalence.rule});
  const UpTo up_to = equivalence.up_to.value();
  const std::complex<double> factor = own.factor ? *own.factor : fitted_factor(up_to, own.overlap);
  if (own.overlap.reference_squares > 0 && own.overlap.candidate_squares > 0) own.factor = factor;
  return {up_to, factor, own.arrays};
}

void SharedFactors::close(const std::string& path) {
  std::erase_if(groups_, [&](const auto& entry) {
    const auto& [key, group] = entry;
    if (!path.empty() && key.first != path && !key.first.starts_with(path + '/')) return false;
    if (group.arrays == 1) {
      warnings_.push_back(fmt::format(R"({} has fit = "group", but no other array in {} shares its factor)",
                                      group.first_array, key.first.empty() ? "." : key.first));
    }
    return true;
  });
}

std::vector<std::string> SharedFactors::take_warnings() {
  close("");
  return std::exchange(warnings_, {});
}

}  // namespace assay
