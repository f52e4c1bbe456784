#pragma once

/** @file
   Checks, scopes, inputs and outputs for C, with the rules of <assay/check.hpp> and <assay/scope.hpp>.
   Defining ASSAY_DISABLE leaves nothing of them, and nothing to link. */

// NOLINTBEGIN(modernize-*)
#include <assay/types.h>

/** Which copy is meant of an array that OpenMP or OpenACC has mapped. The default follows `--mapped`. */
typedef enum assay_mapped { ASSAY_MAPPED_DEFAULT, ASSAY_MAPPED_HOST, ASSAY_MAPPED_DEVICE } assay_mapped;

/** The tolerance of one check, as in `assay::Limits`, and how to reach its memory. A value of 0 is not set.
 */
typedef struct assay_check_options {
  /** Set it to sizeof(assay_check_options). */
  size_t size;
  double atol;
  double rtol;
  double scaled;
  uint64_t ulp;
  double rel_l2;
  int bits;
  int forbid_nan;
  int allow_type_change;
  /** A cudaStream_t or hipStream_t, as `assay::Stream`. */
  void* stream;
  /** A cl_mem and its cl_command_queue, and where the elements start in it. The pointer then gives only their
   * type. */
  void* opencl_buffer;
  void* opencl_queue;
  size_t opencl_offset_bytes;
  assay_mapped mapped;
} assay_check_options;

#ifdef ASSAY_DISABLE
#define ASSAY_IS_ON() 0
static inline void assay_step(int64_t number) { (void)number; }
static inline int assay_finish(void) { return 0; }
/** These are never called, but keep the arguments used and checked. */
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
#define assay_input_array assay_check_array
#define assay_input_block assay_check_block
#define assay_output_array assay_check_array
#define assay_output_block assay_check_block
static inline void assay_scope_begin(const char* name, const char* file, int line) {
  (void)name, (void)file, (void)line;
}
static inline void assay_scope_end(void) {}
static inline int assay_replay_next(const char* path) { return (void)path, 0; }
static inline int assay_recorded_shape(const char* path, int max_rank, int64_t* shape) {
  for (int axis = 0; shape && axis < max_rank; ++axis) shape[axis] = 0;
  return (void)path, -1;
}
static inline assay_type assay_recorded_type(const char* path) { return (void)path, ASSAY_NO_TYPE; }
#else
/** 0 once it is known that checks have nothing to do. */
ASSAY_C_API int assay_may_be_on;
#define ASSAY_IS_ON() __builtin_expect(__atomic_load_n(&assay_may_be_on, __ATOMIC_RELAXED), 0)

/** Ends the previous step and starts this one. Numbers must increase. Collective under a communicator. */
ASSAY_C_API void assay_step(int64_t number);
/** Ends the last step and writes the reports. Returns 0 if all is well, 1 if arrays differ, and 2 on an
   error. Collective, and may be repeated. */
ASSAY_C_API int assay_finish(void);
/** The macros below call this function and the six after it. `options` and `file` may be null. */
ASSAY_C_API void assay_check_array(const char* name, const void* data, assay_type type, int rank,
                                   const int64_t* shape, const assay_check_options* options, const char* file,
                                   int line);
ASSAY_C_API void assay_check_block(const char* name, const void* data, assay_type type,
                                   const assay_layout* layout, const assay_check_options* options,
                                   const char* file, int line);
ASSAY_C_API void assay_input_array(const char* name, void* data, assay_type type, int rank,
                                   const int64_t* shape, const assay_check_options* options, const char* file,
                                   int line);
ASSAY_C_API void assay_input_block(const char* name, void* data, assay_type type, const assay_layout* layout,
                                   const assay_check_options* options, const char* file, int line);
ASSAY_C_API void assay_output_array(const char* name, void* data, assay_type type, int rank,
                                    const int64_t* shape, const assay_check_options* options,
                                    const char* file, int line);
ASSAY_C_API void assay_output_block(const char* name, void* data, assay_type type, const assay_layout* layout,
                                    const assay_check_options* options, const char* file, int line);
ASSAY_C_API void assay_scope_begin(const char* name, const char* file, int line);

/** Ends the innermost scope. The macro saves the call when checks are off. */
ASSAY_C_API void assay_scope_end(void);
#define assay_scope_end() (ASSAY_IS_ON() ? (assay_scope_end)() : (void)0)

/** Moves to the next recorded call of the scope, or returns 0 after the last call. Collective. Outside
   `assay replay` it returns 0 and fails the run. */
ASSAY_C_API int assay_replay_next(const char* path);
/** Fills `shape` with the lengths of a recorded array, slowest axis first, and with 0 up to `max_rank`.
   Returns the rank. If there is no such array, or it has more axes, the run fails and the result is -1. */
ASSAY_C_API int assay_recorded_shape(const char* path, int max_rank, int64_t* shape);
/** The type of a recorded array. If there is no such array, or no name for its type, the run fails and the
 * result is ASSAY_NO_TYPE. */
ASSAY_C_API assay_type assay_recorded_type(const char* path);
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

/* C only warns when a pointer loses its const. A conditional with void* keeps the qualifiers, and nothing
   else, of what the pointer leads to. */
#define ASSAY_DETAIL_CONSTANT \
  "Assay may overwrite an input or an output, so it cannot be constant; use ASSAY_CHECK"
#ifdef __cplusplus
#define ASSAY_DETAIL_WRITABLE(pointer) \
  static_assert(!std::is_const_v<std::remove_reference_t<decltype(*(pointer))>>, ASSAY_DETAIL_CONSTANT)
#else
#define ASSAY_DETAIL_WRITABLE(pointer) \
  _Static_assert(_Generic(1 ? (pointer) : (void*)1, void* : 1, default : 0), ASSAY_DETAIL_CONSTANT)
#endif
#define ASSAY_DETAIL_ANY(pointer) (void)0

#define ASSAY_DETAIL_ARRAY(function, require, options, name, pointer, ...)                             \
  do {                                                                                                 \
    require(pointer);                                                                                  \
    if (ASSAY_IS_ON()) {                                                                               \
      ASSAY_LENGTHS(assay_shape, __VA_ARGS__);                                                         \
      function(name, pointer, ASSAY_TYPE_OF(pointer), (int)(sizeof assay_shape / sizeof *assay_shape), \
               assay_shape, options, __FILE__, __LINE__);                                              \
    }                                                                                                  \
  } while (0)
#define ASSAY_DETAIL_SCALAR(function, require, options, name, pointer)                       \
  do {                                                                                       \
    require(pointer);                                                                        \
    if (ASSAY_IS_ON())                                                                       \
      function(name, pointer, ASSAY_TYPE_OF(pointer), 0, NULL, options, __FILE__, __LINE__); \
  } while (0)
#define ASSAY_DETAIL_BLOCK(function, require, options, name, pointer, layout)                                \
  do {                                                                                                       \
    require(pointer);                                                                                        \
    if (ASSAY_IS_ON()) function(name, pointer, ASSAY_TYPE_OF(pointer), layout, options, __FILE__, __LINE__); \
  } while (0)

/** Names one call of a kernel, until `assay_scope_end`. Scopes nest, and are never collective. */
#define ASSAY_SCOPE_BEGIN(name) (ASSAY_IS_ON() ? assay_scope_begin(name, __FILE__, __LINE__) : (void)0)

/** Checks a whole array, whose lengths follow the pointer, slowest axis first. The type comes from the
   pointer; give &a[0][0] for a C array. When checks are off, no argument is evaluated. */
#define ASSAY_CHECK(name, pointer, ...) ASSAY_CHECK_WITH(NULL, name, pointer, __VA_ARGS__)
/** Checks the one number at the pointer. */
#define ASSAY_CHECK_SCALAR(name, pointer) ASSAY_CHECK_SCALAR_WITH(NULL, name, pointer)
/** Checks one block of a distributed array. The last argument points to its `assay_layout`. */
#define ASSAY_CHECK_BLOCK(name, pointer, ...) ASSAY_CHECK_BLOCK_WITH(NULL, name, pointer, (__VA_ARGS__))
/** The forms that end in _WITH take a pointer to `assay_check_options` first. */
#define ASSAY_CHECK_WITH(options, name, pointer, ...) \
  ASSAY_DETAIL_ARRAY(assay_check_array, ASSAY_DETAIL_ANY, (options), (name), (pointer), __VA_ARGS__)
#define ASSAY_CHECK_SCALAR_WITH(options, name, pointer) \
  ASSAY_DETAIL_SCALAR(assay_check_array, ASSAY_DETAIL_ANY, (options), (name), (pointer))
#define ASSAY_CHECK_BLOCK_WITH(options, name, pointer, layout) \
  ASSAY_DETAIL_BLOCK(assay_check_block, ASSAY_DETAIL_ANY, (options), (name), (pointer), (layout))

/** Checks data that the kernel is about to read, in the forms of ASSAY_CHECK. Under --resync and replay,
   Assay overwrites it with the golden's values, so it cannot be constant. */
#define ASSAY_INPUT(name, pointer, ...) ASSAY_INPUT_WITH(NULL, name, pointer, __VA_ARGS__)
#define ASSAY_INPUT_SCALAR(name, pointer) ASSAY_INPUT_SCALAR_WITH(NULL, name, pointer)
#define ASSAY_INPUT_BLOCK(name, pointer, ...) ASSAY_INPUT_BLOCK_WITH(NULL, name, pointer, (__VA_ARGS__))
#define ASSAY_INPUT_WITH(options, name, pointer, ...) \
  ASSAY_DETAIL_ARRAY(assay_input_array, ASSAY_DETAIL_WRITABLE, (options), (name), (pointer), __VA_ARGS__)
#define ASSAY_INPUT_SCALAR_WITH(options, name, pointer) \
  ASSAY_DETAIL_SCALAR(assay_input_array, ASSAY_DETAIL_WRITABLE, (options), (name), (pointer))
#define ASSAY_INPUT_BLOCK_WITH(options, name, pointer, layout) \
  ASSAY_DETAIL_BLOCK(assay_input_block, ASSAY_DETAIL_WRITABLE, (options), (name), (pointer), (layout))

/** Checks data that the kernel has written, in the forms of ASSAY_CHECK. Assay may overwrite it, as an input.
 */
#define ASSAY_OUTPUT(name, pointer, ...) ASSAY_OUTPUT_WITH(NULL, name, pointer, __VA_ARGS__)
#define ASSAY_OUTPUT_SCALAR(name, pointer) ASSAY_OUTPUT_SCALAR_WITH(NULL, name, pointer)
#define ASSAY_OUTPUT_BLOCK(name, pointer, ...) ASSAY_OUTPUT_BLOCK_WITH(NULL, name, pointer, (__VA_ARGS__))
#define ASSAY_OUTPUT_WITH(options, name, pointer, ...) \
  ASSAY_DETAIL_ARRAY(assay_output_array, ASSAY_DETAIL_WRITABLE, (options), (name), (pointer), __VA_ARGS__)
#define ASSAY_OUTPUT_SCALAR_WITH(options, name, pointer) \
  ASSAY_DETAIL_SCALAR(assay_output_array, ASSAY_DETAIL_WRITABLE, (options), (name), (pointer))
#define ASSAY_OUTPUT_BLOCK_WITH(options, name, pointer, layout) \
  ASSAY_DETAIL_BLOCK(assay_output_block, ASSAY_DETAIL_WRITABLE, (options), (name), (pointer), (layout))

// NOLINTEND(modernize-*)
