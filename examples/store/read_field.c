/* Reads what write_field wrote, on any number of ranks, by rows and in single precision. */

#include <assay/mpi.h>
#include <assay/store.h>
#include <stdio.h>
#include <stdlib.h>

/* A call that is given no assay_error prints its own message. */
static void require(assay_status status) {
  if (status != ASSAY_OK) MPI_Abort(MPI_COMM_WORLD, 1);
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  int ranks = 1;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);

  assay_ranks* world = NULL;
  assay_node* file = NULL;
  assay_node* dataset = NULL;
  require(assay_ranks_from_mpi(MPI_COMM_WORLD, &world, NULL));
  const assay_store_options options = {.size = sizeof options, .ranks = world};
  require(assay_store_open("field.h5", ASSAY_READ_ONLY, &options, &file, NULL));
  require(assay_open_dataset(file, "fields/rho", -1, NULL, &dataset, NULL));

  const int64_t height = assay_dataset_length(dataset, 0);
  const int64_t width = assay_dataset_length(dataset, 1);
  const int64_t y0 = height * rank / ranks;
  const int64_t ny = height * (rank + 1) / ranks - y0;
  const assay_layout rows = {.size = sizeof rows, .rank = 2, .offset = {y0, 0}, .extent = {ny, width}};
  float* rho = malloc((size_t)(ny * width) * sizeof *rho);
  require(assay_read(dataset, ASSAY_TYPE_OF(rho), rho, &rows, NULL));
  if (ny > 0) printf("rank %d starts at %g\n", rank, rho[0]);

  free(rho);
  assay_node_release(dataset);
  require(assay_store_close(file, NULL));
  assay_ranks_release(world);
  MPI_Finalize();
  return 0;
}
