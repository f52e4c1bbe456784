#include "heatmaps/element_scorer.hpp"

#include "compare/widen.hpp"

namespace assay::heatmaps {

ElementScorer::ElementScorer(const Pair<const DataType*>& types, const Tolerance& tolerance)
    : types_(types), tolerance_(tolerance) {
  results_->has_scores = true;
}

void ElementScorer::score(const Pair<const std::byte*>& data, const Pair<std::size_t>& strides,
                          std::size_t count) {
  for (std::size_t side = 0; side < 2; ++side) {
    Decoder& decoder = decoders_[side];
    decoder.decode(*types_[side], data[side], strides[side], count, tolerance_.forbid_nan);
    const Numbers& numbers = decoder.numbers();
    real_[side].resize(count);
    simd::widen(numbers.format, numbers.data, numbers.complex ? 2 : 1, count, real_[side].data());
    for (std::size_t i = 0; decoder.has_gaps() && i < count; ++i) {
      if (decoder.is_gap(i)) real_[side][i] = std::bit_cast<double>(kGapBits);
    }
  }
  compare_elements(decoders_[0], decoders_[1], count, tolerance_, *results_);
}

}  // namespace assay::heatmaps
