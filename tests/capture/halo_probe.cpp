// Gives random decompositions with halos to `assay::input`, and tests what becomes of every cell in memory.
// What each cell stands for is worked out here, without any of the library's code.
//
// Usage: halo_probe CASES SEED FAULT EXPECTED [mpi]
//   FAULT is none, all, halo or boundary. The last two spoil one ghost of each case, and say which in a file.
//   EXPECTED is untouched, restored, or listed, which writes the cells to that file.

#include <assay/assay.hpp>
#include <fstream>
#include <iostream>

#include "random_blocks.hpp"

#ifdef ASSAY_HAS_MPI
#include <assay/mpi.hpp>
#endif

namespace {

using blocks::Dice;
using blocks::Index;

/// What all blocks of one array have in common, whatever the seed.
struct Problem {
  explicit Problem(unsigned number) {
    Dice dice(number);
    for (int axes = dice(1, 3); axes > 0; --axes) {
      shape.push_back(dice(1, 7));
      low.push_back(dice(0, 3));
      high.push_back(dice(0, 3));
      shared.push_back(dice(0, 1));
      periodic.push_back(dice.one_in(3));
    }
    halo = dice(1, 3);
    corners = dice.one_in(2);
    masked = dice.one_in(3);
  }

  Index shape, low, high, shared;
  std::vector<bool> periodic;
  int halo = 0;
  bool corners = false;
  bool masked = false;
};

struct Cell {
  std::size_t position;
  /// The same for every cell that stands for one point, inside the array or outside it.
  std::int64_t point;
  bool is_wet;
  bool is_outside;
  /// How many axes it lies outside its block on, and the last of them.
  int crossings;
  std::size_t axis;
  int side;
  std::int64_t depth;

  [[nodiscard]] double truth() const { return 1 + static_cast<double>(point) / 7; }
};

struct Block {
  assay::Layout layout;
  /// Only those that must be current.
  std::vector<Cell> cells;
  std::vector<double> memory;
  std::vector<char> mask;
};

Cell cell_at(const Problem& problem, const blocks::Region& held, const Index& local) {
  Cell cell{};
  for (std::size_t axis = 0; axis < local.size(); ++axis) {
    const std::int64_t length = problem.shape[axis];
    std::int64_t global = held.start[axis] + local[axis];
    if (problem.periodic[axis]) global = (global + 9 * length) % length;
    cell.is_outside = cell.is_outside || global < 0 || global >= length;
    cell.point = 16 * cell.point + global + 4;
    const std::int64_t distance = std::max(-local[axis], local[axis] - held.extent[axis] + 1);
    if (distance <= 0) continue;
    ++cell.crossings;
    cell.axis = axis;
    cell.side = local[axis] < 0 ? -1 : 1;
    cell.depth = std::max(cell.depth, distance);
  }
  cell.is_wet = !problem.masked || cell.point % 5 != 2;
  return cell;
}

Block make_block(const Problem& problem, blocks::Region held, Dice& dice) {
  const std::size_t axes = problem.shape.size();
  const auto order = static_cast<assay::Order>(dice(0, 2));
  const auto listed = [&](Index values) {
    if (order == assay::Order::Fortran) std::reverse(values.begin(), values.end());
    return assay::Axes(values);
  };
  Index shared = problem.shared;
  Index allocated(axes);
  Block block;
  for (std::size_t axis = 0; axis < axes; ++axis) {
    if (held.start[axis] + held.extent[axis] + 1 >= problem.shape[axis]) shared[axis] = 0;
    held.extent[axis] += shared[axis];
    allocated[axis] = problem.low[axis] + held.extent[axis] + problem.high[axis];
    if (problem.periodic[axis])
      block.layout.periodic.push_back(order == assay::Order::Fortran ? axes - 1 - axis : axis);
  }
  const auto step = static_cast<std::size_t>(dice(1, 2));
  block.layout = {.global = listed(problem.shape),
                  .offset = listed(held.start),
                  .extent = listed(held.extent),
                  .ghosts_low = listed(problem.low),
                  .ghosts_high = listed(problem.high),
                  .shared_high = listed(shared),
                  .order = order,
                  .element_stride_bytes = step * sizeof(double),
                  .halo = problem.halo,
                  .halo_corners = problem.corners,
                  .periodic = block.layout.periodic};
  block.mask.resize(static_cast<std::size_t>(blocks::volume(allocated)));
  block.memory.assign(block.mask.size() * step, -1e300);
  for (std::size_t position = 0; position < block.mask.size() && blocks::volume(held.extent) > 0;
       ++position) {
    Index local(axes);
    auto rest = static_cast<std::int64_t>(position);
    for (std::size_t i = 0; i < axes; ++i) {
      const std::size_t axis = order == assay::Order::ColumnMajor ? i : axes - 1 - i;
      local[axis] = rest % allocated[axis] - problem.low[axis];
      rest /= allocated[axis];
    }
    Cell cell = cell_at(problem, held, local);
    cell.position = position * step;
    block.mask[position] = static_cast<char>(cell.is_wet);
    if (!cell.is_wet || cell.depth > problem.halo || (cell.crossings > 1 && !problem.corners)) continue;
    block.cells.push_back(cell);
    block.memory[cell.position] = cell.truth();
  }
  return block;
}

struct Run {
  unsigned seed;
  std::string fault;
  std::string expected;
  int rank = 0;
  int ranks = 1;
  std::ofstream notes = {};

  /// Every rank makes every block, so that all agree on which ghost is spoilt.
  void spoil_one_ghost(unsigned number, std::vector<std::pair<int, Block>>& blocks, Dice& dice) {
    std::vector<std::tuple<int, const Cell*, double*>> ghosts;
    for (auto& [owner, block] : blocks) {
      for (const Cell& cell : block.cells) {
        if (cell.crossings == 1 && cell.is_outside == (fault == "boundary"))
          ghosts.emplace_back(owner, &cell, &block.memory[cell.position]);
      }
    }
    if (ghosts.empty()) return;
    const auto [owner, cell, value] =
        ghosts[static_cast<std::size_t>(dice(1, static_cast<int>(ghosts.size())) - 1)];
    *value += 1;
    if (rank == 0)
      notes << number << ' ' << owner << ' ' << cell->axis << ' ' << cell->side << ' ' << cell->depth << '\n';
  }

  bool is_right(unsigned number, Block& block, bool masked) {
    for (const Cell& cell : block.cells) block.memory[cell.position] += fault == "all" ? 1 : 0;
    std::vector<double> wanted = block.memory;
    if (masked) block.layout.mask = block.mask.data();
    assay::input("x", block.memory.data(), block.layout);
    for (const Cell& cell : block.cells) {
      const double value = block.memory[cell.position];
      if (expected == "restored") wanted[cell.position] = cell.truth();
      if (expected != "listed") continue;
      wanted[cell.position] = value;
      notes << number << ' ' << cell.point << ' ' << std::hexfloat << value << '\n';
    }
    return block.memory == wanted;
  }

  bool is_right(unsigned number) {
    const Problem problem(number);
    Dice dice(1000 * seed + number);
    std::vector<std::pair<int, Block>> blocks;
    for (const blocks::Region& region : blocks::random_tiling(dice, problem.shape)) {
      const int owner = dice(0, ranks - 1);
      blocks.emplace_back(owner, make_block(problem, region, dice));
    }
    if (fault == "halo" || fault == "boundary") spoil_one_ghost(number, blocks, dice);
    return std::all_of(blocks.begin(), blocks.end(), [&](auto& entry) {
      return entry.first != rank || is_right(number, entry.second, problem.masked);
    });
  }
};

}  // namespace

int main(int argc, char** argv) try {
  const std::vector<std::string> words(argv + 1, argv + argc);
  Run run{static_cast<unsigned>(std::stoi(words.at(1))), words.at(2), words.at(3)};
#ifdef ASSAY_HAS_MPI
  const bool uses_mpi = words.size() > 4;
  if (uses_mpi) {
    MPI_Init(nullptr, nullptr);
    MPI_Comm_rank(MPI_COMM_WORLD, &run.rank);
    MPI_Comm_size(MPI_COMM_WORLD, &run.ranks);
    assay::use_communicator(MPI_COMM_WORLD);
  }
#endif
  run.notes.open("notes." + std::to_string(run.rank));
  int status = 0;
  assay::step(1);
  for (unsigned number = 0; number < std::stoul(words.at(0)); ++number) {
    const assay::Scope scope("kernel_" + std::to_string(number));
    if (run.is_right(number)) continue;
    std::cerr << "case " << number << " left the wrong values in memory\n";
    status = 97;
  }
#ifdef ASSAY_HAS_MPI
  if (uses_mpi) MPI_Finalize();
#endif
  return status;
} catch (const std::exception& error) {
  std::cerr << "halo_probe: " << error.what() << '\n';
  return 98;
}
