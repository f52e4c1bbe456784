#include "findings/cell_reader.hpp"

#include <algorithm>
#include <limits>
#include <map>
#include <numeric>

#include "findings/probes.hpp"

namespace assay::findings {
namespace {

/// Up to this size, one read of everything costs less than many small ones.
constexpr std::uint64_t kSmallArrayCells = 1 << 13;
constexpr std::uint64_t kRunCells = 32;
constexpr std::uint64_t kRuns = 256;
/// So many chunks are always decoded, and of a larger array one in so many.
constexpr std::uint64_t kChunkBudget = 8;

/// The positions in `indices`, by the chunk that holds their cell.
std::map<std::uint64_t, std::vector<std::size_t>> by_chunk(const Grid& chunks, const Shape& shape,
                                                           const std::vector<std::uint64_t>& indices) {
  std::map<std::uint64_t, std::vector<std::size_t>> positions;
  for (std::size_t i = 0; i < indices.size(); ++i)
    positions[mix_bits(chunks.number_of_cell_at(coordinates_of(indices[i], shape)))].push_back(i);
  return positions;
}

}  // namespace

std::vector<Number> read_all_cells(const Array& array) {
  const std::unique_ptr<Reader> reader = array.reader(0);
  return Probe(array, *reader).read(whole(array.info().shape));
}

std::vector<Number> read_cells(const Array& array, const std::vector<std::uint64_t>& indices) {
  const ArrayInfo& info = array.info();
  std::vector<Number> values(indices.size(), std::numeric_limits<double>::quiet_NaN());
  if (info.count() <= kSmallArrayCells) {
    const std::vector<Number> all = read_all_cells(array);
    std::transform(indices.begin(), indices.end(), values.begin(), [&](std::uint64_t i) { return all[i]; });
    return values;
  }
  const std::unique_ptr<Reader> reader = array.reader(0);
  Probe probe(array, *reader);
  const Grid chunks = Grid::aligned(whole(info.shape), info.chunk.empty() ? info.shape : info.chunk);
  std::uint64_t chunks_left = std::max(kChunkBudget, chunks.size() / kChunkBudget);
  // The keys are hashed, so the chunks that fit the budget are a random choice.
  for (const auto& [key, positions] : by_chunk(chunks, info.shape, indices)) {
    if (chunks_left-- == 0) break;
    for (std::size_t first = 0, end = 1; first < positions.size(); first = end++) {
      const std::uint64_t start = indices[positions[first]];
      const auto continues_row = [&](std::size_t i) {
        return indices[positions[i]] == start + (i - first) && indices[positions[i]] % info.shape.back() != 0;
      };
      while (end < positions.size() && continues_row(end)) ++end;
      Box run{coordinates_of(start, info.shape), Shape(info.shape.size(), 1)};
      run.extent.back() = end - first;
      const std::vector<Number> read = probe.read(run);
      for (std::size_t i = first; i < end; ++i) values[positions[i]] = read[i - first];
    }
  }
  return values;
}

std::vector<std::uint64_t> representative_cells(const Shape& shape) {
  const std::uint64_t count = element_count(shape);
  std::vector<std::uint64_t> indices(std::min(count, kRuns * kRunCells));
  std::iota(indices.begin(), indices.end(), 0);
  if (count == indices.size()) return indices;
  const std::uint64_t stratum = count / kRuns;
  for (std::uint64_t& index : indices) {
    const std::uint64_t run = index / kRunCells;
    index = run * stratum + mix_bits(run) % (stratum - kRunCells + 1) + index % kRunCells;
  }
  return indices;
}

}  // namespace assay::findings
