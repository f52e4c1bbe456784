// A 2-D heat equation on any number of ranks, with halo exchange. heat.f90 computes the same bits.
// Usage: heat [--perturb SEED] [STEP]
//   SEED  Changes each initial temperature by up to a part in 10^13, as trusted runs for `assay calibrate`.
//   STEP  From that step on, a seeded bug skips the exchange of the west and east halos.

#include <algorithm>
#include <array>
#include <assay/mpi.hpp>
#include <cstdlib>
#include <random>
#include <string_view>
#include <vector>

namespace {

constexpr int kHeight = 96;
constexpr int kWidth = 128;
constexpr int kSteps = 40;
constexpr double kRate = 0.2;
constexpr double kPerturbation = 1e-13;

/// This rank's cells, with one layer of ghosts. Ghosts outside the plate stay at 0.
class Plate {
 public:
  Plate() {
    int ranks = 1;
    int rank = 0;
    std::array<int, 2> parts{};
    std::array<int, 2> place{};
    const std::array<int, 2> periodic{};
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Dims_create(ranks, 2, parts.data());
    std::swap(parts[0], parts[1]);
    MPI_Cart_create(MPI_COMM_WORLD, 2, parts.data(), periodic.data(), /*reorder=*/0, &grid_);
    MPI_Cart_coords(grid_, rank, 2, place.data());
    y0 = kHeight * place[0] / parts[0];
    x0 = kWidth * place[1] / parts[1];
    ny = kHeight * (place[0] + 1) / parts[0] - y0;
    nx = kWidth * (place[1] + 1) / parts[1] - x0;
    MPI_Type_vector(ny, 1, nx + 2, MPI_DOUBLE, &column_);
    MPI_Type_commit(&column_);
    cells.resize(index(ny + 2, 0));
    for (int y = 1; y <= ny; ++y) {
      for (int x = 1; x <= nx; ++x) cells[index(y, x)] = 300 + ((x0 + x) * (x0 + x) + 3 * (y0 + y)) % 41;
    }
  }

  /// Every rank draws the numbers of the whole plate, so the result does not depend on the ranks.
  void perturb(std::uint64_t seed) {
    std::mt19937_64 random(seed);
    for (int y = 1 - y0; y <= kHeight - y0; ++y) {
      for (int x = 1 - x0; x <= kWidth - x0; ++x) {
        const double noise = static_cast<double>(random()) * 0x1p-63 - 1;
        if (y >= 1 && y <= ny && x >= 1 && x <= nx) cells[index(y, x)] *= 1 + kPerturbation * noise;
      }
    }
  }

  void exchange_halos(bool west_and_east) {
    swap_along(0, index(1, 1), index(ny, 1), index(0, 1), index(ny + 1, 1), nx, MPI_DOUBLE);
    if (west_and_east) swap_along(1, index(1, 1), index(1, nx), index(1, 0), index(1, nx + 1), 1, column_);
  }

  /// Returns the largest change on any rank.
  double advance() {
    const std::vector<double> old = cells;
    double change = 0;
    for (int y = 1; y <= ny; ++y) {
      for (int x = 1; x <= nx; ++x) {
        const double around =
            (old[index(y, x - 1)] + old[index(y, x + 1)]) + (old[index(y - 1, x)] + old[index(y + 1, x)]);
        const double step = kRate * (around - 4 * old[index(y, x)]);
        cells[index(y, x)] += step;
        change = std::max(change, std::abs(step));
      }
    }
    MPI_Allreduce(MPI_IN_PLACE, &change, 1, MPI_DOUBLE, MPI_MAX, grid_);
    return change;
  }

  int y0 = 0;
  int x0 = 0;
  int ny = 0;
  int nx = 0;
  std::vector<double> cells;

 private:
  [[nodiscard]] std::size_t index(int y, int x) const { return static_cast<unsigned>(y * (nx + 2) + x); }

  void swap_along(int axis, std::size_t first, std::size_t last, std::size_t before, std::size_t after,
                  int count, MPI_Datatype type) {
    int low = 0;
    int high = 0;
    MPI_Cart_shift(grid_, axis, 1, &low, &high);
    MPI_Sendrecv(&cells[first], count, type, low, 0, &cells[after], count, type, high, 0, grid_,
                 MPI_STATUS_IGNORE);
    MPI_Sendrecv(&cells[last], count, type, high, 0, &cells[before], count, type, low, 0, grid_,
                 MPI_STATUS_IGNORE);
  }

  MPI_Comm grid_ = MPI_COMM_NULL;
  MPI_Datatype column_ = MPI_DATATYPE_NULL;
};

}  // namespace

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  assay::use_communicator(MPI_COMM_WORLD);
  const bool perturbed = argc > 2 && argv[1] == std::string_view("--perturb");
  const int bug_step = argc > (perturbed ? 3 : 1) ? std::atoi(argv[argc - 1]) : kSteps + 1;
  Plate plate;
  if (perturbed) plate.perturb(std::strtoull(argv[2], nullptr, 10));
  const assay::Layout cells{.global = {kHeight, kWidth},
                            .offset = {plate.y0, plate.x0},
                            .extent = {plate.ny, plate.nx},
                            .ghosts = 1};

  for (int step = 1; step <= kSteps; ++step) {
    plate.exchange_halos(/*west_and_east=*/step < bug_step);
    const double change = plate.advance();
    assay::step(step);
    assay::check("temperature", plate.cells, cells);
    assay::check("largest_change", change);
  }
  MPI_Finalize();
}
