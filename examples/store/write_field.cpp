// Each rank holds some columns of a field, with ghost cells, and all write one file.

#include <assay/mpi.hpp>
#include <assay/store.hpp>
#include <iostream>
#include <vector>

namespace {

void write_field(int rank, int ranks) {
  const int height = 64;
  const int width = 100;
  const int x0 = width * rank / ranks;
  const int nx = width * (rank + 1) / ranks - x0;
  std::vector<double> rho;
  for (int y = -1; y <= height; ++y) {
    for (int x = x0 - 1; x <= x0 + nx; ++x) rho.push_back(y * width + x);
  }

  assay::StoreOptions options;
  options.ranks = assay::communicator(MPI_COMM_WORLD);
  assay::Layout cells;
  cells.offset = {0, x0};
  cells.extent = {height, nx};
  cells.ghosts = 1;

  const assay::Store file = assay::Store::create("field.h5", options);
  file.set_attribute("time", 0.25);
  file.create_dataset<double>("fields/rho", {height, width}).write(rho.data(), cells);
  file.close();
}

}  // namespace

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  int ranks = 1;
  int status = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  try {
    write_field(rank, ranks);
  } catch (const std::exception& error) {  // Every rank gets here, or none does.
    if (rank == 0) std::cerr << error.what() << '\n';
    status = 1;
  }
  MPI_Finalize();
  return status;
}
