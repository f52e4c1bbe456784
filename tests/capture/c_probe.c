/* Checks what fortran_probe.F90 does in its mode "shared". An argument is added to one cell. Built with
 * -ffast-math. */

#include <assay/assay.h>
#include <complex.h>
#include <stdbool.h>
#include <stdlib.h>

int main(int argc, char** argv) {
  double grid[2][3] = {{1, 2, 3}, {4, 5, 6}};
  const size_t height = 2;
  const int count = 7;
  const bool flags[] = {true, false};
  const float complex wave = 1 + 2 * I;
  const int ids[] = {2, 0, 1};
  const short masses[] = {30, 10, 20};
  const bool wet[] = {false, true, true, false, false};
  const double depths[] = {-1, 5, 6, 99, -1};
  const assay_layout particles = {sizeof particles, 1, .global = {3}, .extent = {3},
                                  .ids = ASSAY_INTEGERS(ids)};
  const assay_check_options loose = {sizeof loose, .atol = 0.5};
  if (argc > 1) grid[1][2] += strtod(argv[1], NULL);

  assay_step(1);
  ASSAY_CHECK("grid", &grid[0][0], height, 3);
  ASSAY_CHECK_WITH(&loose, "loose", &grid[0][0], 2, 3);
  ASSAY_CHECK_SCALAR("count", &count);
  ASSAY_CHECK("flags", flags, 2);
  ASSAY_CHECK_SCALAR("wave", &wave);
  ASSAY_CHECK_BLOCK("masses", masses, &particles);
  ASSAY_CHECK_BLOCK(
      "depths", depths,
      &(assay_layout){sizeof(assay_layout), 1, .extent = {3}, .ghosts = 1, .mask = ASSAY_INTEGERS(wet)});
  return assay_finish();
}
