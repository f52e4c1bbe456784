#include "core/pictures.hpp"

#include <algorithm>
#include <tuple>

namespace assay {

bool PictureCell::is_worse_than(const PictureCell& other) const {
  const auto badness = [](const PictureCell& cell) {
    const State group = cell.fails() && cell.state != State::Unmatched ? State::Differs : cell.state;
    const auto level = [](std::uint8_t given) { return given > kTopLevel ? -1 : given; };
    return std::tuple(group, level(cell.error), level(cell.reference));
  };
  return badness(*this) > badness(other);
}

Shape Raster::counts() const {
  Shape all(cell.size());
  for (std::size_t axis = 0; axis < all.size(); ++axis) all[axis] = cells_along(axis);
  return all;
}

Shape cell_for(const Shape& extent, std::uint64_t max_cells, std::uint64_t max_along) {
  Shape cell(extent.size());
  Shape counts(extent.size());
  const auto cut_into = [&](std::size_t axis, std::uint64_t most) {
    cell[axis] = divide_up(extent[axis], most);
    counts[axis] = divide_up(extent[axis], cell[axis]);
  };
  for (std::size_t axis = 0; axis < extent.size(); ++axis) cut_into(axis, max_along);
  while (element_count(counts) > std::max<std::uint64_t>(max_cells, 1)) {
    const auto finest = std::max_element(counts.begin(), counts.end());
    cut_into(static_cast<std::size_t>(finest - counts.begin()), *finest - 1);
  }
  return cell;
}

Raster coarsened(const Raster& raster, const Shape& factors) {
  Raster coarse{raster.box,     raster.cell,   {}, raster.reference, raster.candidate,
                raster.failing, raster.passing};
  for (std::size_t axis = 0; axis < factors.size(); ++axis) coarse.cell[axis] *= factors[axis];
  const Shape from = raster.counts();
  const Shape to = coarse.counts();
  coarse.cells.resize(element_count(to));
  for (std::size_t i = 0; i < raster.cells.size(); ++i) {
    Shape place = coordinates_of(i, from);
    for (std::size_t axis = 0; axis < place.size(); ++axis) place[axis] /= factors[axis];
    PictureCell& cell = coarse.cells[flat_index(place, to)];
    if (!cell.is_worse_than(raster.cells[i])) cell = raster.cells[i];
  }
  return coarse;
}

}  // namespace assay
