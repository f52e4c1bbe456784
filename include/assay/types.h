#pragma once

/** @file
   What the C interfaces share. They need C11. Structs begin with their own size, so that they can grow:
   set it, and leave what is not needed at 0. */

// NOLINTBEGIN(modernize-*)
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
#include <assay/view.hpp>
#define ASSAY_C_API extern "C" __attribute__((visibility("default")))
#else
#define ASSAY_C_API extern __attribute__((visibility("default")))
#endif

/** The most axes that a layout can have. */
#define ASSAY_MAX_RANK 15

/** The type of an array's elements. A complex type is named after its parts. */
typedef enum assay_type {
  ASSAY_BOOL,
  ASSAY_I8,
  ASSAY_I16,
  ASSAY_I32,
  ASSAY_I64,
  ASSAY_U8,
  ASSAY_U16,
  ASSAY_U32,
  ASSAY_U64,
  ASSAY_F16,
  ASSAY_BF16,
  ASSAY_F32,
  ASSAY_F64,
  ASSAY_LONG_DOUBLE,
  ASSAY_COMPLEX_F32,
  ASSAY_COMPLEX_F64,
  ASSAY_COMPLEX_LONG_DOUBLE,
  ASSAY_NO_TYPE = -1
} assay_type;

/** The `assay_type` that a pointer leads to. Anything but a number does not compile. */
#ifdef __cplusplus
#define ASSAY_TYPE_OF(pointer) \
  static_cast<assay_type>(     \
      assay::element_type_of<std::remove_cv_t<std::remove_reference_t<decltype(*(pointer))>>>())
#else
/* clang-format off */
#define ASSAY_TYPE_OF(pointer) _Generic(*(pointer),                                           \
    _Bool: ASSAY_BOOL, char: ((char)-1 < 0 ? ASSAY_I8 : ASSAY_U8),                            \
    signed char: ASSAY_I8, short: ASSAY_I16, int: ASSAY_I32, long long: ASSAY_I64,            \
    unsigned char: ASSAY_U8, unsigned short: ASSAY_U16, unsigned: ASSAY_U32,                  \
    unsigned long long: ASSAY_U64, long: (sizeof(long) == 8 ? ASSAY_I64 : ASSAY_I32),         \
    unsigned long: (sizeof(long) == 8 ? ASSAY_U64 : ASSAY_U32),                               \
    float: ASSAY_F32, double: ASSAY_F64, long double: ASSAY_LONG_DOUBLE,                      \
    float _Complex: ASSAY_COMPLEX_F32, double _Complex: ASSAY_COMPLEX_F64,                    \
    long double _Complex: ASSAY_COMPLEX_LONG_DOUBLE)
/* clang-format on */
#endif

/** Which axis is the fastest in memory, as in `assay::Order`. */
typedef enum assay_order { ASSAY_ORDER_C, ASSAY_ORDER_FORTRAN, ASSAY_ORDER_COLUMN_MAJOR } assay_order;

/** Booleans or integers of any width, such as ASSAY_INTEGERS(ids). */
typedef struct assay_integers {
  const void* data;
  assay_type type;
} assay_integers;

#define ASSAY_INTEGERS(pointer) \
  { (pointer), ASSAY_TYPE_OF(pointer) }

/** Where a block lies in a global array. The members mean what they do in `assay::Layout`.
   `extent` is always needed. Give either `ghosts`, or the two lists after it. */
typedef struct assay_layout {
  /** Set it to sizeof(assay_layout). */
  size_t size;
  /** The number of axes, and so of the entries that count in each list. */
  int rank;
  int64_t global[ASSAY_MAX_RANK];
  int64_t offset[ASSAY_MAX_RANK];
  int64_t extent[ASSAY_MAX_RANK];
  int64_t ghosts;
  int64_t ghosts_low[ASSAY_MAX_RANK];
  int64_t ghosts_high[ASSAY_MAX_RANK];
  int64_t shared_high[ASSAY_MAX_RANK];
  int64_t strides[ASSAY_MAX_RANK];
  assay_order order;
  assay_integers mask;
  assay_integers ids;
  assay_integers owned;
  int64_t element_stride_bytes;
  int64_t halo;
  int halo_corners;
  /** A flag for each axis, as in MPI_Cart_create: not 0 where the halo wraps round. */
  int periodic[ASSAY_MAX_RANK];
  int partial;
} assay_layout;

/** What a call returns. ASSAY_ABSENT means that a name was not found, which is no error. */
typedef enum assay_status { ASSAY_OK = 0, ASSAY_ABSENT = 1, ASSAY_FAILED = 2 } assay_status;

/** Filled in by a call that fails. If the call is given none, it prints the message to standard error. */
typedef struct assay_error {
  char message[1024];
} assay_error;

/** The processes that work together. <assay/mpi.h> makes one. */
typedef struct assay_ranks assay_ranks;

/** Stores that were opened with it go on working. Takes null. */
ASSAY_C_API void assay_ranks_release(assay_ranks* ranks);
// NOLINTEND(modernize-*)
