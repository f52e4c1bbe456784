/* The calls of probe.cpp, from C. Its solver takes an ERROR too. */

#include <assay/assay.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { kCount = 20 };
static double m[kCount];
static double error;
static long only = -1;

static int right(int cell) { return 10 * (cell / 5) + (cell % 5 + 2) % 3 + 1; }

static void refill(void) {
  for (int cell = 0; cell < kCount; ++cell) m[cell] = right(cell) + (only < 0 || cell == only ? error : 0);
}

static void print(const char* form) {
  printf("%s ", form);
  for (int cell = 0; cell < kCount; ++cell)
    putchar(m[cell] == right(cell) ? '#' : m[cell] == right(cell) + error ? '.' : '?');
  putchar('\n');
  refill();
}

#define LAYOUT(...) (&(assay_layout){sizeof(assay_layout), __VA_ARGS__})

static void forms(void) {
  const bool wet[] = {true, false, true, true};
  const int ids[] = {2, 0, 1, 2};
  const char owned[] = {1, 1, 1, 0};
  const assay_check_options loose = {sizeof loose, .atol = 1};
  ASSAY_SCOPE_BEGIN("forms");
  ASSAY_INPUT_SCALAR("scalar", m);
  print("scalar");
  ASSAY_INPUT("whole", m, 2, 3);
  print("whole");
  ASSAY_OUTPUT_WITH(&loose, "loose", m, 2);
  print("loose");
  ASSAY_CHECK("checked", m, 2);
  print("checked");
  ASSAY_OUTPUT_BLOCK("ghosts", m, LAYOUT(2, .extent = {2, 3}, .ghosts = 1));
  print("ghosts");
  ASSAY_INPUT_BLOCK("halo", m, LAYOUT(2, .extent = {2, 3}, .ghosts = 1, .halo = 1));
  print("halo");
  ASSAY_INPUT_BLOCK("corners", m, LAYOUT(2, .extent = {2, 3}, .ghosts = 1, .halo = 1, .halo_corners = 1));
  print("corners");
  ASSAY_INPUT_BLOCK("periodic", m, LAYOUT(2, .extent = {2, 3}, .ghosts = 1, .halo = 1, .periodic = {0, 1}));
  print("periodic");
  ASSAY_INPUT_BLOCK(
      "wrapped", m,
      LAYOUT(2, .extent = {2, 3}, .ghosts = 1, .halo = 1, .halo_corners = 1, .periodic = {0, 1}));
  print("wrapped");
  ASSAY_INPUT_BLOCK("deep", m, LAYOUT(1, .extent = {2}, .ghosts_low = {2}, .halo = 1));
  print("deep");
  ASSAY_OUTPUT_BLOCK("masked", m, LAYOUT(1, .extent = {4}, .mask = ASSAY_INTEGERS(wet)));
  print("masked");
  ASSAY_OUTPUT_BLOCK(
      "ids", m,
      LAYOUT(1, .global = {3}, .extent = {4}, .ids = ASSAY_INTEGERS(ids), .owned = ASSAY_INTEGERS(owned)));
  print("ids");
  ASSAY_OUTPUT_BLOCK("nodes", m + 2, LAYOUT(1, .global = {3}, .extent = {2}, .shared_high = {1}));
  ASSAY_OUTPUT_BLOCK("nodes", m, LAYOUT(1, .global = {3}, .offset = {1}, .extent = {2}, .shared_high = {1}));
  print("nodes");
  ASSAY_OUTPUT_BLOCK("strided", m + 4, LAYOUT(2, .extent = {2, 3}, .strides = {10, -2}));
  print("strided");
  ASSAY_SCOPE_BEGIN("inner");
  ASSAY_OUTPUT_BLOCK("member", m + 1, LAYOUT(1, .extent = {2}, .element_stride_bytes = 2 * sizeof(double)));
  print("member");
  assay_scope_end();
  assay_scope_end();
}

static void own_forms(void) {
  /* A layout of a release without halos ends before these members, so they must not be read. */
  assay_layout shorter = {offsetof(assay_layout, halo), 1, .extent = {2}, .ghosts = 1, .halo = 1};
  const assay_check_options loose = {sizeof loose, .atol = 1};
  ASSAY_SCOPE_BEGIN("own");
  ASSAY_INPUT_BLOCK_WITH(&loose, "shorter", m, &shorter);
  print("shorter");
  ASSAY_OUTPUT_SCALAR("number", m + 1);
  print("number");
  assay_scope_end();
}

static void scale(float* x, const int64_t* shape, int factor) {
  ASSAY_SCOPE_BEGIN("scale");
  ASSAY_INPUT("x", x, shape[0], shape[1]);
  ASSAY_INPUT_SCALAR("factor", &factor);
  for (int64_t cell = 0; cell < shape[0] * shape[1]; ++cell) x[cell] *= (float)factor;
  x[shape[0] * shape[1] - 1] += (float)error;
  ASSAY_OUTPUT("x", x, shape[0], shape[1]);
  assay_scope_end();
}

static void solver(void) {
  float x[] = {1, 2, 3, 4, 5, 6};
  for (int step = 1; step <= 2; ++step) {
    assay_step(step);
    for (int factor = 2; factor <= 3; ++factor) scale(x, (int64_t[]){2, 3}, factor);
  }
}

static void driver(const char* path, int max_rank) {
  int64_t shape[2];
  if (assay_recorded_shape(path, max_rank, shape) != 2) return;
  printf("%d rows of %d, %s\n", (int)shape[0], (int)shape[1],
         assay_recorded_type(path) == ASSAY_F32 ? "f32" : "another type");
  float* x = calloc((size_t)(shape[0] * shape[1]), sizeof *x);
  while (assay_replay_next("scale")) {
    scale(x, shape, 0);
    printf("last %d\n", (int)x[shape[0] * shape[1] - 1]);
  }
  free(x);
}

int main(int argc, char** argv) {
  if (argc < 2) return 3;
  if (argc > 2) error = strtod(argv[2], NULL);
  if (argc > 3 && strcmp(argv[1], "forms") == 0) only = strtol(argv[3], NULL, 10);
  refill();
  if (strcmp(argv[1], "forms") == 0) forms();
  if (strcmp(argv[1], "own") == 0) own_forms();
  if (strcmp(argv[1], "solver") == 0) solver();
  if (strcmp(argv[1], "driver") == 0) driver(argc > 3 ? argv[3] : "scale/inputs/x", 2);
  if (strcmp(argv[1], "short_shape") == 0) driver("scale/inputs/x", 1);
  return 0;
}
