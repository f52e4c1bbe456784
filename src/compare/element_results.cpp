#include "compare/element_results.hpp"

#include <algorithm>
#include <limits>

#include "core/shape.hpp"

namespace assay {

void compare_elements(Decoder& reference, Decoder& candidate, std::size_t count, const Tolerance& tolerance,
                      ElementResults& results) {
  results.gaps = {};
  for (std::size_t i = 0; (reference.has_gaps() || candidate.has_gaps()) && i < count; ++i) {
    if (reference.is_gap(i)) ElementResults::set(results.gaps[0], i);
    if (candidate.is_gap(i)) ElementResults::set(results.gaps[1], i);
  }
  ElementResults::Flags unmatched_gaps{};
  const bool has_unmatched_gaps =
      Decoder::close_gaps(reference, candidate, unmatched_gaps.data()).mismatches > 0;
  simd::compare_each(reference.numbers(), candidate.numbers(), count, tolerance, results);
  for (std::size_t i = 0; has_unmatched_gaps && i < count; ++i) {
    if (!ElementResults::is_set(unmatched_gaps, i)) continue;
    ElementResults::set(results.mismatches, i);
    results.errors[i] = std::numeric_limits<double>::infinity();
  }
  for (ElementResults::Values* values :
       {&results.errors, &results.magnitudes, &results.limit_shares, &results.scores})
    std::fill(values->begin() + count, values->begin() + divide_up(count, 64) * 64, 0);
}

}  // namespace assay
