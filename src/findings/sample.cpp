#include "findings/sample.hpp"

#include <algorithm>

namespace assay::findings {
namespace {

constexpr std::size_t kMaxMismatches = 128;
constexpr std::size_t kMaxPasses = 64;
/// The sample decodes about one chunk in so many, at most.
constexpr std::uint64_t kChunkShare = 8;

/// As near to a cube of a batch's size as fits.
Shape window_shape(const Shape& limit) {
  Shape extent(limit.size(), 1);
  std::uint64_t cells = 1;
  for (bool grew = true; grew;) {
    grew = false;
    for (std::size_t axis = limit.size(); axis-- > 0;) {
      const std::uint64_t layer = cells / extent[axis];
      const std::uint64_t added = std::min({limit[axis] - extent[axis], (kBatchCells - cells) / layer,
                                            std::max<std::uint64_t>(extent[axis] / 4, 1)});
      extent[axis] += added;
      cells += added * layer;
      grew = grew || added > 0;
    }
  }
  return extent;
}

std::uint64_t chunks_in(const Box& box, const Shape& chunk) { return Grid::aligned(box, chunk).size(); }

/// Around `centre`, and inside its chunk along each axis where there is room.
Box window_at(const Shape& centre, const Shape& extent, const Shape& chunk, const Shape& shape) {
  Box box{centre, extent};
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    std::uint64_t start = centre[axis] - std::min(centre[axis], extent[axis] / 2);
    if (const std::uint64_t corner = centre[axis] / chunk[axis] * chunk[axis]; chunk[axis] >= extent[axis])
      start = std::clamp(start, corner, corner + chunk[axis] - extent[axis]);
    box.start[axis] = std::min(start, shape[axis] - extent[axis]);
  }
  return box;
}

std::vector<Box> choose_windows(const Pair<const Array*>& arrays, const Shape& focus) {
  const Shape& shape = arrays[1]->info().shape;
  const std::uint64_t cells = element_count(shape);
  if (cells <= kBatchCells) return {whole(shape)};
  const Shape& stored = arrays[arrays[0]->info().chunk.empty() ? 1 : 0]->info().chunk;
  const Shape chunk = stored.empty() ? shape : intersection(whole(stored), whole(shape)).extent;
  const std::uint64_t affordable = divide_up(chunks_in(whole(shape), chunk), kChunkShare);
  Shape extent = window_shape(shape);
  if (chunks_in(whole(extent), chunk) > affordable) extent = window_shape(chunk);

  std::vector<Box> boxes{
      window_at(focus.size() == shape.size() ? focus : Shape(shape.size(), 0), extent, chunk, shape)};
  const std::uint64_t wanted = std::clamp<std::uint64_t>(cells >> 16, 6, 24);
  const std::uint64_t chunks_each = chunks_in(whole(extent), chunk);
  for (std::uint64_t i = 1; i < wanted; ++i) {
    const std::uint64_t stratum = cells / (wanted - 1);
    Shape centre = coordinates_of((i - 1) * stratum + mix_bits(i) % stratum, shape);
    // Once no more chunks can be decoded, the windows stay in the last one.
    for (std::size_t axis = 0; (i + 1) * chunks_each > affordable && axis < shape.size(); ++axis)
      centre[axis] = boxes.back().start[axis] / chunk[axis] * chunk[axis] + centre[axis] % chunk[axis];
    const Box box = window_at(centre, extent, chunk, shape);
    if ((i + 1) * chunks_each > affordable && chunks_in(box, chunk) > 1) break;
    if (std::none_of(boxes.begin(), boxes.end(), [&](const Box& other) { return overlap(box, other); }))
      boxes.push_back(box);
  }
  return boxes;
}

/// Up to `wanted` of the flagged cells, evenly spread but on no regular stride.
std::vector<Sample::Cell> pick(const Sample& sample, const std::vector<CellFlags>& flags,
                               std::size_t wanted) {
  std::uint64_t total = 0;
  for (const CellFlags& bits : flags) total += bits.count();
  const std::uint64_t stride = std::max<std::uint64_t>(divide_up(total, wanted), 1);
  std::vector<Sample::Cell> cells;
  std::uint64_t seen = 0;
  std::uint64_t next = 0;
  for (std::size_t window = 0; window < flags.size(); ++window) {
    const Pair<std::vector<Number>>& values = sample.windows[window].values;
    flags[window].for_each([&](std::size_t i) {
      if (seen++ != next) return;
      cells.push_back({values[0][i], values[1][i], window, i});
      next = cells.size() * stride + mix_bits(seen) % stride;
    });
  }
  return cells;
}

std::vector<Sample::Cell> with_bytes_swapped(const Pair<const Array*>& arrays,
                                             const Pair<const std::byte*>& elements, std::size_t count,
                                             const Tolerance& tolerance, const CellFlags& mismatches) {
  DataType other = arrays[1]->info().type;
  other.big_endian = !other.big_endian;
  std::vector<Sample::Cell> cells;
  if (other.number.size == 1) return cells;
  Batch batch({&arrays[0]->info().type, &other}, tolerance);
  batch.load(elements, count);
  mismatches.for_each([&](std::size_t i) {
    if (cells.size() < kMaxPasses) cells.push_back({batch.side(0)[i], batch.side(1)[i], 0, i});
  });
  return cells;
}

}  // namespace

Sample take_sample(const Pair<const Array*>& arrays, const Pair<Reader*>& readers, const Tolerance& tolerance,
                   const Shape& focus) {
  Sample sample;
  Batch batch({&arrays[0]->info().type, &arrays[1]->info().type}, tolerance);
  std::vector<CellFlags> mismatches;
  std::vector<CellFlags> passes;
  double cells = 0;
  for (const Box& box : choose_windows(arrays, focus)) {
    const std::size_t count = element_count(box.extent);
    for (Reader* reader : readers) reader->expect(box);
    const Pair<const std::byte*> elements{readers[0]->read(box), readers[1]->read(box)};
    batch.load(elements, count);
    if (sample.windows.empty())
      sample.swapped = with_bytes_swapped(arrays, elements, count, tolerance, batch.mismatches());
    Sample::Window& window = sample.windows.emplace_back(Sample::Window{box, {}});
    for (std::size_t side = 0; side < 2; ++side) {
      window.values[side].resize(count);
      for (std::size_t i = 0; i < count; ++i) window.values[side][i] = batch.side(side)[i];
    }
    mismatches.push_back(batch.mismatches());
    passes.push_back(CellFlags::first(count) - batch.mismatches());
    sample.mismatch_share += static_cast<double>(batch.mismatches().count());
    cells += static_cast<double>(count);
  }
  sample.mismatch_share /= cells;
  sample.mismatches = pick(sample, mismatches, kMaxMismatches);
  sample.passes = pick(sample, passes, kMaxPasses);
  std::erase_if(sample.passes, [](const Sample::Cell& cell) { return !is_finite(cell.reference); });

  std::vector<Number> references;
  for (const auto* picked : {&sample.mismatches, &sample.passes}) {
    for (const Sample::Cell& cell : *picked) {
      if (is_finite(cell.reference)) references.push_back(cell.reference);
    }
  }
  sample.spread = references.empty() ? 0 : spread_of(references);
  std::vector<double> magnitudes;
  for (const Number value : references) {
    if (value != 0.0) magnitudes.push_back(size_of(value));
  }
  sample.typical_magnitude = magnitudes.empty() ? 0 : quantile(std::move(magnitudes), 0.5);
  return sample;
}

double quantile(std::vector<double> values, double share) {
  const auto chosen =
      values.begin() + static_cast<std::ptrdiff_t>(share * static_cast<double>(values.size()));
  std::nth_element(values.begin(), chosen, values.end());
  return *chosen;
}

Number median(const std::vector<Number>& values) {
  std::vector<double> real;
  std::vector<double> imaginary;
  for (const Number value : values) {
    real.push_back(value.real());
    imaginary.push_back(value.imag());
  }
  return {quantile(std::move(real), 0.5), quantile(std::move(imaginary), 0.5)};
}

std::size_t count_distinct(std::vector<double> values) {
  std::erase_if(values, [](double value) { return !std::isfinite(value); });
  std::sort(values.begin(), values.end());
  std::size_t count = 0;
  double last = 0;
  for (const double value : values) {
    if (count > 0 && value - last <= 1e-3 * std::abs(last)) continue;
    last = value;
    ++count;
  }
  return count;
}

double spread_of(const std::vector<Number>& values) {
  const Number middle = median(values);
  std::vector<double> distances;
  for (const Number value : values) {
    if (value != middle) distances.push_back(size_of(value - middle));
  }
  return distances.empty() ? 0 : quantile(std::move(distances), 0.5);
}

}  // namespace assay::findings
