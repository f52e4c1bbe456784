#pragma once

/* <assay/check.hpp> for C. Defining ASSAY_DISABLE leaves nothing of it, and nothing to link. */

// NOLINTBEGIN(modernize-*)
#include <assay/types.h>

/* As `assay::Limits`. A limit of 0 is not set. */
typedef struct assay_check_options {
  size_t size;
  double atol;
  double rtol;
  double scaled;
  uint64_t ulp;
  double rel_l2;
  int bits;
  int forbid_nan;
  int allow_type_change;
  /* A cudaStream_t or hipStream_t, as `assay::Stream`. */
  void* stream;
  /* A cl_mem and its cl_command_queue, and where the elements start in it. The pointer then gives only their
   * type. */
  void* opencl_buffer;
  void* opencl_queue;
  size_t opencl_offset_bytes;
} assay_check_options;

#ifdef ASSAY_DISABLE
#define ASSAY_IS_ON() 0
static inline void assay_step(int64_t number) { (void)number; }
static inline int assay_finish(void) { return 0; }
/* These are never called, but keep the arguments used and checked. */
static inline void assay_check_array(const char* name, const void* data, assay_type type, int rank,
                                     const int64_t* shape, const assay_check_options* options,
                                     const char* file, int line) {
  (void)name, (void)data, (void)type, (void)rank, (void)shape, (void)options, (void)file, (void)line;
}
static inline void assay_check_block(const char* name, const void* data, assay_type type,
                                     const assay_layout* layout, const assay_check_options* options,
                                     const char* file, int line) {
  (void)name, (void)data, (void)type, (void)layout, (void)options, (void)file, (void)line;
}
#else
/* 0 once it is known that checks have nothing to do. */
ASSAY_C_API int assay_may_be_on;
#define ASSAY_IS_ON() __builtin_expect(__atomic_load_n(&assay_may_be_on, __ATOMIC_RELAXED), 0)

ASSAY_C_API void assay_step(int64_t number);
ASSAY_C_API int assay_finish(void);
/* What the macros call. `options` and `file` may be null. */
ASSAY_C_API void assay_check_array(const char* name, const void* data, assay_type type, int rank,
                                   const int64_t* shape, const assay_check_options* options, const char* file,
                                   int line);
ASSAY_C_API void assay_check_block(const char* name, const void* data, assay_type type,
                                   const assay_layout* layout, const assay_check_options* options,
                                   const char* file, int line);
#endif

#ifdef __cplusplus
#define ASSAY_LENGTHS(variable, ...)                                                         \
  const assay::Axes::Entry variable##_entries[] = {__VA_ARGS__};                             \
  int64_t variable[sizeof variable##_entries / sizeof *variable##_entries];                  \
  for (size_t assay_axis = 0; assay_axis < sizeof variable / sizeof *variable; ++assay_axis) \
  variable[assay_axis] = variable##_entries[assay_axis]
#else
/* Lengths may be of any integer type, without a warning. */
#define ASSAY_LENGTHS(variable, ...)                                                     \
  _Pragma("GCC diagnostic push") _Pragma("GCC diagnostic ignored \"-Wsign-conversion\"") \
      const int64_t variable[] = {__VA_ARGS__};                                          \
  _Pragma("GCC diagnostic pop")(void) 0
#endif

/* The type comes from the pointer; give &a[0][0] for a C array. When checks are off, no argument is
 * evaluated. */
#define ASSAY_CHECK_WITH(options, name, pointer, ...)                                                    \
  do {                                                                                                   \
    if (ASSAY_IS_ON()) {                                                                                 \
      ASSAY_LENGTHS(assay_shape, __VA_ARGS__);                                                           \
      assay_check_array(name, pointer, ASSAY_TYPE_OF(pointer),                                           \
                        (int)(sizeof assay_shape / sizeof *assay_shape), assay_shape, options, __FILE__, \
                        __LINE__);                                                                       \
    }                                                                                                    \
  } while (0)
#define ASSAY_CHECK_SCALAR_WITH(options, name, pointer)                                               \
  do {                                                                                                \
    if (ASSAY_IS_ON())                                                                                \
      assay_check_array(name, pointer, ASSAY_TYPE_OF(pointer), 0, NULL, options, __FILE__, __LINE__); \
  } while (0)
#define ASSAY_CHECK_BLOCK_WITH(options, name, pointer, layout)                                       \
  do {                                                                                               \
    if (ASSAY_IS_ON())                                                                               \
      assay_check_block(name, pointer, ASSAY_TYPE_OF(pointer), layout, options, __FILE__, __LINE__); \
  } while (0)

#define ASSAY_CHECK(name, pointer, ...) ASSAY_CHECK_WITH(NULL, name, pointer, __VA_ARGS__)
#define ASSAY_CHECK_SCALAR(name, pointer) ASSAY_CHECK_SCALAR_WITH(NULL, name, pointer)
#define ASSAY_CHECK_BLOCK(name, pointer, ...) ASSAY_CHECK_BLOCK_WITH(NULL, name, pointer, (__VA_ARGS__))
// NOLINTEND(modernize-*)
