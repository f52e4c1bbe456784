// A 2-D shock solver on any grid of MPI ranks. Start with solver.cpp, which shows how it uses Assay.

#include <assay/mpi.hpp>
#include <iomanip>
#include <iostream>

#include "decks.hpp"
#include "options.hpp"
#include "rounding.hpp"
#include "solver.hpp"

namespace hydro {
namespace {

void list_bugs(std::ostream& out) {
  for (const BugDescription& bug : kBugs) {
    out << std::left << std::setw(19) << bug.name << std::setw(19) << bug.kernel << std::setw(18) << bug.cause
        << bug.mistake << '\n';
  }
}

void run(const Options& options, std::ostream& out) {
  assay::use_communicator(MPI_COMM_WORLD);
  is_port = options.port;
  const Mesh mesh(options.cells, options.ranks);
  State state{mesh};
  load_deck(state, options.deck);

  double time = 0;
  for (int step = 1; step <= options.steps; ++step) {
    if (step == options.first_bug_step) active_bugs = options.bugs;
    assay::step(step);
    advance(state);
    time += state.dt;
  }

  double mass = 0;
  for (const Index cell : state.density.indices()) mass += state.density[cell];
  mass = mesh.sum_over_ranks(mass) * mesh.spacing(X) * mesh.spacing(Y);
  out << options.deck << ": " << options.steps << " steps to time " << time << ", mass " << mass << std::endl;
}

}  // namespace
}  // namespace hydro

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  std::ostream silent(nullptr);
  std::ostream& out = rank == 0 ? std::cout : silent;
  int status = 0;
  try {
    const hydro::Options options = hydro::parse_options({argv + 1, argv + argc});
    if (options.help) {
      out << hydro::kUsage;
    } else if (options.list_bugs) {
      hydro::list_bugs(out);
    } else {
      hydro::run(options, out);
    }
  } catch (const std::invalid_argument& error) {  // Every rank finds the same fault in the options.
    if (rank == 0) std::cerr << "hydro: " << error.what() << '\n';
    status = 2;
  }
  MPI_Finalize();
  return status;
}
