/* The C interface from C11. It leaves a file of every type at the path that it is given, for h5py to read. */

#include <assay/store.h>
#include <complex.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef ASSAY_HAS_MPI
#include <assay/mpi.h>
#endif

static assay_error error;
static int rank = 0;
static int ranks = 1;

static void expect(int holds, int line) {
  if (holds) return;
  fprintf(stderr, "line %d fails; the last error was: %s\n", line, error.message);
  abort();
}

#define EXPECT(condition) expect(condition, __LINE__)
#define OK(call) EXPECT((call) == ASSAY_OK)

static void write_types(const assay_node* file) {
  const int64_t shape[] = {2, 3};
  const int8_t numbers[] = {0, 1, 1, 0, 0, 1};
  const float complex pairs[] = {0, 1, 1, 0, 0, 1 + 2 * I};
  for (int type = ASSAY_BOOL; type <= ASSAY_COMPLEX_LONG_DOUBLE; ++type) {
    const int64_t chunk[] = {2, 2};
    const assay_dataset_options options = {sizeof options, "one type", type % 2 ? chunk : NULL, type % 3};
    const char name[] = {'t', 'y', 'p', 'e', 's', '/', (char)('a' + type), '\0'};
    assay_node* dataset = NULL;
    OK(assay_create_dataset(file, name, (assay_type)type, 2, shape, &options, &dataset, &error));
    OK(type >= ASSAY_COMPLEX_F32 ? assay_write(dataset, ASSAY_TYPE_OF(pairs), pairs, NULL, &error)
                                 : assay_write(dataset, ASSAY_TYPE_OF(numbers), numbers, NULL, &error));
    assay_node_release(dataset);
  }
}

static void write_file(const char* path, const assay_store_options* options) {
  assay_node* file = NULL;
  assay_node* dataset = NULL;
  const int64_t shape[] = {ranks, 2};
  const double row[] = {-1, 10 * rank, 10 * rank + 1.5, -1};
  const assay_layout layout = {
      sizeof layout, 2, .offset = {rank, 0}, .extent = {1, 2}, .ghosts_low = {0, 1}, .ghosts_high = {0, 1}};
  OK(assay_store_create(path, options, &file, &error));
  OK(assay_create_group(file, "fields", "all of them", NULL, &error));
  OK(assay_create_dataset(file, "fields/x", ASSAY_F64, 2, shape, NULL, &dataset, &error));
  OK(assay_write(dataset, ASSAY_TYPE_OF(row), row, &layout, &error));
  OK(assay_set_text_attribute(file, "title", "from C", &error));
  OK(assay_set_attribute(dataset, "shape", ASSAY_TYPE_OF(shape), 1, (int64_t[]){2}, shape, &error));
  OK(assay_create_dataset(file, "spare", ASSAY_U8, 0, NULL, NULL, NULL, &error));
  OK(assay_remove(file, "spare", &error));
  write_types(file);
  assay_node_release(dataset);
  OK(assay_store_close(file, &error));
}

static void read_file(const char* path, const assay_store_options* options) {
  assay_node* file = NULL;
  assay_node* group = NULL;
  assay_node* dataset = NULL;
  assay_values values;
  char* text = NULL;
  OK(assay_store_open(path, ASSAY_READ_ONLY, options, &file, &error));
  EXPECT(assay_find(file, "spare", &error) == ASSAY_ABSENT);
  EXPECT(assay_open_dataset(file, "y", -1, NULL, &dataset, &error) == ASSAY_ABSENT && dataset == NULL);
  EXPECT(assay_open_dataset(file, "fields/x", 1, (int64_t[]){9}, &dataset, &error) == ASSAY_FAILED);
  EXPECT(strstr(error.message, "not [9]") != NULL);
  EXPECT(assay_get_attribute(file, "none", ASSAY_F64, &values, &error) == ASSAY_ABSENT);
  OK(assay_get_text_attribute(file, "title", &text, &error));
  EXPECT(strcmp(text, "from C") == 0);
  free(text);

  OK(assay_open_group(file, "fields", &group, &error));
  OK(assay_first_dataset(group, &dataset, &error));
  EXPECT(strcmp(assay_node_path(dataset), "/fields/x") == 0 && assay_dataset_type(dataset) == ASSAY_F64);
  EXPECT(assay_dataset_rank(dataset) == 2 && assay_dataset_length(dataset, 0) == ranks &&
         assay_dataset_rank(group) == -1);
  OK(assay_read_all(dataset, ASSAY_F32, &values, &error));
  EXPECT(values.rank == 2 && values.shape[1] == 2 &&
         ((float*)values.values)[2 * rank + 1] == 10 * rank + 1.5);
  free(values.values);

  double cell = 0;
  assay_layout layout = {sizeof layout, 2, .offset = {0, 1}, .extent = {1, 1}};
  OK(assay_read(dataset, ASSAY_F64, &cell, &layout, &error));
  EXPECT(cell == 1.5);
  EXPECT(assay_read(dataset, ASSAY_F64, &cell, &(assay_layout){sizeof layout}, &error) == ASSAY_FAILED);
  if (rank == ranks - 1) layout.size = 0;
  EXPECT(assay_read(dataset, ASSAY_F64, &cell, &layout, &error) == ASSAY_FAILED &&
         strstr(error.message, "sizeof") != NULL);
  EXPECT(assay_read(group, ASSAY_F64, &cell, NULL, &error) == ASSAY_FAILED &&
         strstr(error.message, "not a dataset") != NULL);
  assay_node_release(dataset);
  assay_node_release(group);
  OK(assay_store_close(file, &error));
}

int main(int argc, char** argv) {
  assay_ranks* world = NULL;
#ifdef ASSAY_HAS_MPI
  if (argc > 2) {
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    OK(assay_ranks_from_mpi(MPI_COMM_WORLD, &world, &error));
  }
#endif
  EXPECT(argc > 1);
  const char* const hints[] = {"romio_cb_write", "enable", NULL};
  const assay_store_options options = {sizeof options, world, .hints = hints};
  write_file(argv[1], &options);
  read_file(argv[1], &options);
  assay_ranks_release(world);
#ifdef ASSAY_HAS_MPI
  if (argc > 2) MPI_Finalize();
#endif
  return 0;
}
