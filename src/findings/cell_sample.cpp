#include "findings/cell_sample.hpp"

#include <algorithm>
#include <iterator>

namespace assay::findings {
namespace {

constexpr std::uint64_t kMaxSampledCells = 128;

}  // namespace

int sample_level_for(std::uint64_t count) {
  return count == 0 ? 0 : static_cast<int>(std::bit_width((count - 1) / kMaxSampledCells));
}

void CellSample::merge(const CellSample& other) {
  count += other.count;
  const auto is_dropped = [level = sample_level_for(count)](const SampledCell& cell) {
    return cell.level < level;
  };
  std::erase_if(cells, is_dropped);
  std::remove_copy_if(other.cells.begin(), other.cells.end(), std::back_inserter(cells), is_dropped);
}

}  // namespace assay::findings
