/* Source that was written for release 0.4. It must go on compiling as it is, so never change it. */

#include <assay/assay.h>
#include <assay/store.h>

/* These may take any name that does not begin with "assay". */
int input, output, scope;

int checks(const double* constant, const int* ids, void* stream) {
  const assay_check_options options = {sizeof options, 1e-9, 1e-9, 1e-9, 4, 1e-9, 0, 1, 1,
                                       stream,         NULL, NULL, 0};
  const assay_layout positional = {sizeof positional,
                                   1,
                                   {8},
                                   {2},
                                   {4},
                                   0,
                                   {1},
                                   {1},
                                   {1},
                                   {2},
                                   ASSAY_ORDER_C,
                                   {NULL, ASSAY_BOOL},
                                   ASSAY_INTEGERS(ids),
                                   ASSAY_INTEGERS(ids),
                                   8};
  const assay_layout named = {.size = sizeof named,
                              .rank = 1,
                              .global = {8},
                              .offset = {2},
                              .extent = {4},
                              .ghosts = 0,
                              .ghosts_low = {1},
                              .ghosts_high = {1},
                              .shared_high = {1},
                              .strides = {2},
                              .order = ASSAY_ORDER_FORTRAN,
                              .mask = ASSAY_INTEGERS(ids),
                              .ids = ASSAY_INTEGERS(ids),
                              .owned = ASSAY_INTEGERS(ids),
                              .element_stride_bytes = 8};
  const int64_t shape[] = {2, 4};
  assay_step(1);
  ASSAY_CHECK("a", constant, 2, 4);
  ASSAY_CHECK_SCALAR("b", constant);
  ASSAY_CHECK_BLOCK("c", constant, &named);
  ASSAY_CHECK_WITH(&options, "d", constant, 8);
  ASSAY_CHECK_SCALAR_WITH(&options, "e", constant);
  ASSAY_CHECK_BLOCK_WITH(&options, "f", constant, &positional);
  if (ASSAY_IS_ON()) assay_check_array("g", constant, ASSAY_TYPE_OF(constant), 2, shape, NULL, NULL, 0);
  assay_check_block("h", constant, ASSAY_F64, &named, &options, __FILE__, __LINE__);
  return assay_finish();
}

assay_status store(const double* constant, const assay_ranks* ranks, assay_error* error) {
  const assay_store_options options = {sizeof options, ranks, ASSAY_AUTO, 0, 0, 1, NULL};
  const int64_t shape[] = {8};
  const assay_dataset_options chunked = {sizeof chunked, "description", shape, 1};
  assay_node *file = NULL, *dataset = NULL;
  if (assay_store_create("file.h5", &options, &file, error) != ASSAY_OK) return ASSAY_FAILED;
  assay_create_dataset(file, "x", ASSAY_F64, 1, shape, &chunked, &dataset, error);
  assay_write(dataset, ASSAY_F64, constant, NULL, error);
  assay_node_release(dataset);
  return assay_store_close(file, error);
}
