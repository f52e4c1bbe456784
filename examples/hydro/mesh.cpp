#include "mesh.hpp"

#include <stdexcept>
#include <string>

namespace hydro {
namespace {

/// Layer `layer` across an axis, as its first index and the indices to add to it.
struct Layer {
  Layer(const Field& field, Axis axis, int layer) : indices(field.indices()) {
    first[axis] = layer;
    indices.extent[axis] = 1;
  }

  Index first;
  Indices indices;
};

}  // namespace

Mesh::Mesh(Index global_cells, Index ranks) : global_cells_(global_cells) {
  int size = 1;
  int rank = 0;
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  std::array<int, 2> parts{ranks.x, ranks.y};
  if (ranks == Index{}) MPI_Dims_create(size, 2, parts.data());
  const std::string grid = std::to_string(parts[X]) + "x" + std::to_string(parts[Y]);
  if (parts[X] * parts[Y] != size)
    throw std::invalid_argument("a grid of " + grid + " ranks cannot run on " + std::to_string(size));

  const std::array<int, 2> periodic{};
  std::array<int, 2> place{};
  MPI_Cart_create(MPI_COMM_WORLD, 2, parts.data(), periodic.data(), /*reorder=*/0, &grid_);
  MPI_Cart_coords(grid_, rank, 2, place.data());
  for (const Axis axis : kAxes) {
    if (global_cells[axis] / parts[axis] < kGhosts)
      throw std::invalid_argument("each of the " + grid + " ranks needs at least 2 cells along each axis");
    offset_[axis] = global_cells[axis] * place[axis] / parts[axis];
    local_cells_[axis] = global_cells[axis] * (place[axis] + 1) / parts[axis] - offset_[axis];
  }
}

assay::Layout Mesh::layout(Index stagger, int halo) const {
  const Index global = global_cells_ + stagger;
  const Index extent = local_cells_ + stagger;
  return {.global = {global.y, global.x},
          .offset = {offset_.y, offset_.x},
          .extent = {extent.y, extent.x},
          .ghosts = kGhosts,
          .shared_high = {stagger.y, stagger.x},  // Both ranks compute the faces between them.
          .halo = halo};
}

int Mesh::neighbour(Axis axis, Side side) const {
  int low = 0;
  int high = 0;
  MPI_Cart_shift(grid_, static_cast<int>(axis), 1, &low, &high);
  return side == Side::Low ? low : high;
}

void Mesh::exchange(Field& field, Axis axis, int depth) const {
  const auto shift = [&](const Layer& sent, int to, const Layer& received, int from) {
    std::vector<double> buffer;
    for (const Index at : sent.indices) buffer.push_back(field[sent.first + at]);
    MPI_Sendrecv_replace(buffer.data(), static_cast<int>(buffer.size()), MPI_DOUBLE, to, 0, from, 0, grid_,
                         MPI_STATUS_IGNORE);
    if (from == MPI_PROC_NULL) return;
    auto value = buffer.begin();
    for (const Index at : received.indices) field[received.first + at] = *value++;
  };
  const int low = neighbour(axis, Side::Low);
  const int high = neighbour(axis, Side::High);
  const int last = field.extent()[axis] - 1;
  const int shared = field.stagger()[axis];
  for (int layer = 1; layer <= depth; ++layer) {
    shift({field, axis, shared + layer - 1}, low, {field, axis, last + layer}, high);
    shift({field, axis, last - shared - layer + 1}, high, {field, axis, -layer}, low);
  }
}

void Mesh::reflect(Field& field, Axis axis, Side side, double sign) const {
  if (neighbour(axis, side) != MPI_PROC_NULL) return;
  const int edge = side == Side::Low ? 0 : field.extent()[axis] - 1;
  const int outward = side == Side::Low ? -1 : 1;
  const int on_wall = field.stagger()[axis];
  for (int layer = 1; layer <= kGhosts; ++layer) {
    const Layer ghosts(field, axis, edge + outward * layer);
    const Layer image(field, axis, edge - outward * (layer - 1 + on_wall));
    for (const Index at : ghosts.indices) field[ghosts.first + at] = sign * field[image.first + at];
  }
}

double Mesh::min_over_ranks(double value) const {
  MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_DOUBLE, MPI_MIN, grid_);
  return value;
}

double Mesh::sum_over_ranks(double value) const {
  MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_DOUBLE, MPI_SUM, grid_);
  return value;
}

}  // namespace hydro
