/* The device kernels, in what CUDA and OpenCL C have in common; compare/element_rule.h comes first. The host
 * reads the structs. Define ASSAY_GLOBAL as the address space of device memory, the integer types u8 to u64
 * and i64, and `as_double`, `as_float` and `as_ulong`. The kernels themselves also need the macros above
 * them. */

// NOLINTBEGIN(modernize-*,bugprone-macro-parentheses)

#ifdef ASSAY_KERNEL
#define ASSAY_UNROLLED _Pragma("unroll")
#define ASSAY_UNROLLED_BY_4 _Pragma("unroll 4")
#define ASSAY_NOT_UNROLLED _Pragma("unroll 1")
#else
#define ASSAY_UNROLLED
#define ASSAY_UNROLLED_BY_4
#define ASSAY_NOT_UNROLLED
#endif

#define ASSAY_BLOCK_THREADS 128
#define ASSAY_MAX_AXES 8
#define ASSAY_SOUGHT_BYTES 64

/* A type's code is the bytes of a number, or of each part of a complex one, and some of these flags. */
#define ASSAY_SIGNED 0x10
#define ASSAY_FLOAT 0x20
#define ASSAY_BFLOAT 0x40
#define ASSAY_COMPLEX 0x80
#define ASSAY_SIZE_OF(code) ((code)&0xf)
#define ASSAY_IS_SIGNED(code) (((code)&ASSAY_SIGNED) != 0)
#define ASSAY_IS_FLOAT(code) (((code)&ASSAY_FLOAT) != 0)
#define ASSAY_IS_BFLOAT(code) (((code)&ASSAY_BFLOAT) != 0)
#define ASSAY_IS_COMPLEX(code) (((code)&ASSAY_COMPLEX) != 0)

/* A pair of one of these has a kernel of its own, in which the tests of its type fall away. */
#define ASSAY_USUAL_TYPES(X) \
  X(f64, ASSAY_FLOAT | 8)    \
  X(f32, ASSAY_FLOAT | 4) X(f16, ASSAY_FLOAT | 2) X(bf16, ASSAY_FLOAT | ASSAY_BFLOAT | 2)

/* Every member has 8 bytes, so that all compilers lay these out alike. */
typedef struct {
  u64 count;
  u64 codes[2];
  i64 offsets[2];
  /* The slowest axis comes first, and strides are in bytes. */
  u64 axes;
  u64 lengths[ASSAY_MAX_AXES];
  i64 strides[2][ASSAY_MAX_AXES];
  ElementTest test;
  /* The grid that ULPs are counted on, for two types. */
  i64 digits;
  i64 min_exponent;
  /* Powers of two that keep the squares in range. */
  double error_scale;
  double reference_scale;
} SummaryTask;

/* As `Summary`, in double. */
typedef struct {
  u64 mismatches;
  u64 nonfinite_mismatches;
  u64 mismatches_at_zero;
  u64 max_ulp;
  double max_abs;
  double max_rel;
  double limit_used;
  /* The first is of the pairs that are in the sums, and the second of the others. */
  double largest_summed;
  double largest_unmatched;
  double error_squares;
  double reference_squares;
  /* 0 none, 1 passing, 2 failing, 3 not finite; and 4 for a pair that doubles cannot judge. */
  u64 worst_rank;
  double worst_score;
  u64 worst_index;
} Partial;

typedef struct {
  u64 count;
  i64 offset;
  u64 stride_bytes;
  u64 size_bytes;
  u8 sought[ASSAY_SOUGHT_BYTES];
} SearchTask;

typedef struct {
  u64 parts[2];
} Element;

ASSAY_FUNCTION void offer_worst(Partial* total, u64 rank, double score, u64 index) {
  if (rank < total->worst_rank) return;
  if (rank == total->worst_rank &&
      (score != total->worst_score ? score < total->worst_score : index > total->worst_index))
    return;
  total->worst_rank = rank;
  total->worst_score = score;
  total->worst_index = index;
}

ASSAY_FUNCTION Partial merged(Partial total, Partial part) {
  total.mismatches += part.mismatches;
  total.nonfinite_mismatches += part.nonfinite_mismatches;
  total.mismatches_at_zero += part.mismatches_at_zero;
  total.max_ulp = total.max_ulp > part.max_ulp ? total.max_ulp : part.max_ulp;
  total.max_abs = fmax(total.max_abs, part.max_abs);
  total.max_rel = fmax(total.max_rel, part.max_rel);
  total.limit_used = fmax(total.limit_used, part.limit_used);
  total.largest_summed = fmax(total.largest_summed, part.largest_summed);
  total.largest_unmatched = fmax(total.largest_unmatched, part.largest_unmatched);
  total.error_squares += part.error_squares;
  total.reference_squares += part.reference_squares;
  offer_worst(&total, part.worst_rank, part.worst_score, part.worst_index);
  return total;
}

ASSAY_FUNCTION u64 load_bits(u64 code, ASSAY_GLOBAL const u8* at) {
  switch (ASSAY_SIZE_OF(code)) {
    case 1: return *at;
    case 2: return *(ASSAY_GLOBAL const u16*)at;
    case 4: return *(ASSAY_GLOBAL const u32*)at;
    default: return *(ASSAY_GLOBAL const u64*)at;
  }
}

ASSAY_FUNCTION Element load_element(u64 code, ASSAY_GLOBAL const u8* at) {
  const Element element = {
      {load_bits(code, at), ASSAY_IS_COMPLEX(code) ? load_bits(code, at + ASSAY_SIZE_OF(code)) : 0}};
  return element;
}

ASSAY_FUNCTION u64 sign_bit_of(u64 code) { return (u64)1 << (8 * ASSAY_SIZE_OF(code) - 1); }

ASSAY_FUNCTION bool is_negative(u64 code, u64 bits) {
  return (ASSAY_IS_SIGNED(code) || ASSAY_IS_FLOAT(code)) && (bits & sign_bit_of(code)) != 0;
}

/* Steps from 0: an integer's magnitude, or a float's bits without the sign. */
ASSAY_FUNCTION u64 steps_of(u64 code, u64 bits) {
  if (!is_negative(code, bits)) return bits;
  return ASSAY_IS_FLOAT(code) ? bits - sign_bit_of(code) : 2 * sign_bit_of(code) - bits;
}

ASSAY_FUNCTION double value_of(u64 code, u64 bits) {
  if (ASSAY_IS_FLOAT(code) && ASSAY_SIZE_OF(code) == 8) return as_double(bits);
  if (ASSAY_IS_FLOAT(code) && ASSAY_SIZE_OF(code) == 4) return as_float((u32)bits);
  if (ASSAY_IS_BFLOAT(code)) return as_float((u32)bits << 16);
  const u64 steps = steps_of(code, bits);
  const double magnitude = !ASSAY_IS_FLOAT(code) ? (double)steps
                           : steps >= 0x7c00     ? as_float((u32)steps << 13 | 0x7f800000)
                                                 : as_float((u32)steps << 13) * 0x1p112F;
  return is_negative(code, bits) ? -magnitude : magnitude;
}

/* As `steps_from_zero`, on a grid no finer than a double's. */
ASSAY_FUNCTION u64 steps_on_grid(double value, i64 digits, i64 min_exponent) {
  const u64 word = as_ulong(fabs(value));
  const i64 biased = (i64)(word >> 52);
  const u64 significand = (word & (((u64)1 << 52) - 1)) | (biased != 0 ? (u64)1 << 52 : 0);
  const i64 exponent = (biased > 1 ? biased : 1) - 1023;
  const i64 binade = exponent > min_exponent ? exponent : min_exponent;
  const i64 dropped = 53 - digits + binade - exponent;
  if (dropped > 53) return 0;
  u64 steps = significand >> dropped;
  const u64 twice_rest = 2 * (significand - (steps << dropped));
  if (twice_rest + (steps & 1) > (u64)1 << dropped && dropped > 0) ++steps;
  return ((u64)(binade - min_exponent) << (digits - 1)) + steps;
}

/* Saturates. */
ASSAY_FUNCTION u64 steps_between(u64 first, u64 second, bool same_sign) {
  if (same_sign) return first > second ? first - second : second - first;
  return first + second < first ? ~(u64)0 : first + second;
}

ASSAY_FUNCTION bool is_finite(double value) { return fabs(value) <= 0x1.fffffffffffffp1023; }

ASSAY_FUNCTION void add_finite(Partial* total, const SummaryTask* task, double error, double magnitude,
                               u64 ulps, bool bits_differ, u64 index) {
  const double scaled_magnitude = magnitude * task->reference_scale;
  total->reference_squares += scaled_magnitude * scaled_magnitude;
  total->largest_summed = fmax(total->largest_summed, magnitude);
  if (error == 0 && !bits_differ) return;

  const double bound = error_bound(&task->test, task->test.floor, magnitude);
  if (element_fails(&task->test, error, bound, ulps, bits_differ)) {
    ++total->mismatches;
    if (magnitude == 0) ++total->mismatches_at_zero;
    offer_worst(total, 2, task->test.only_ulp != 0 ? (double)ulps : error - bound, index);
  } else {
    offer_worst(total, 1, error, index);
  }
  if (task->test.several_terms != 0 && error > 0)
    total->limit_used = fmax(total->limit_used, share_of_limit(&task->test, error, bound, ulps));
  /* Division is slow, so it is left out where it clearly cannot raise the maximum. */
  const double just_below = total->max_rel * magnitude * 0.999;
  if (magnitude > 0 && !(error < just_below && just_below > 0x1p-1000 && total->max_rel > 0x1p-1000))
    total->max_rel = fmax(total->max_rel, error / magnitude);
  total->max_abs = fmax(total->max_abs, error);
  total->max_ulp = total->max_ulp > ulps ? total->max_ulp : ulps;
  total->error_squares += (error * task->error_scale) * (error * task->error_scale);
}

ASSAY_FUNCTION void add_pair(Partial* total, const SummaryTask* task, u64 reference_code, u64 candidate_code,
                             Element reference, Element candidate, u64 index) {
  if (!ASSAY_IS_FLOAT(reference_code) && !ASSAY_IS_FLOAT(candidate_code)) {
    const u64 magnitude = steps_of(reference_code, reference.parts[0]);
    const u64 distance = steps_between(
        magnitude, steps_of(candidate_code, candidate.parts[0]),
        is_negative(reference_code, reference.parts[0]) == is_negative(candidate_code, candidate.parts[0]));
    if (distance >> 53 != 0) offer_worst(total, 4, 0, index);
    add_finite(total, task, (double)distance, (double)magnitude, distance, false, index);
    return;
  }

  const bool complex_numbers = ASSAY_IS_COMPLEX(reference_code);
  const bool same_type = reference_code == candidate_code;
  double references[2] = {0, 0};
  double errors[2] = {0, 0};
  u64 ulps = 0;
  bool unmatched = false;
  bool has_nan = false;
  bool bits_differ = false;
  for (int part = 0; part < (complex_numbers ? 2 : 1); ++part) {
    const double first = value_of(reference_code, reference.parts[part]);
    const double second = value_of(candidate_code, candidate.parts[part]);
    /* Across types there are no bits to compare, so equal values of one sign stand in for them. */
    bits_differ |= same_type ? reference.parts[part] != candidate.parts[part]
                             : first != second || as_ulong(first) != as_ulong(second);
    if (is_finite(first)) references[part] = first;
    if (!is_finite(first) || !is_finite(second)) {
      unmatched |= !nonfinite_match(first, second, task->test.forbid_nan != 0);
      has_nan |= !(fabs(first) >= 0);
      continue;
    }
    errors[part] = second - first;
    const u64 steps = steps_between(same_type ? steps_of(reference_code, reference.parts[part])
                                              : steps_on_grid(first, task->digits, task->min_exponent),
                                    same_type ? steps_of(candidate_code, candidate.parts[part])
                                              : steps_on_grid(second, task->digits, task->min_exponent),
                                    (first < 0) == (second < 0));
    ulps = ulps > steps ? ulps : steps;
  }
  bits_differ &= task->test.bits != 0;
  const double magnitude = complex_numbers ? modulus_of(references[0], references[1]) : fabs(references[0]);
  const double error = complex_numbers ? modulus_of(errors[0], errors[1]) : fabs(errors[0]);
  if (!is_finite(error) || !is_finite(magnitude)) {
    offer_worst(total, 4, 0, index);
  } else if (unmatched || (bits_differ && has_nan && error == 0)) {
    ++total->mismatches;
    ++total->nonfinite_mismatches;
    total->largest_unmatched = fmax(total->largest_unmatched, magnitude);
    offer_worst(total, 3, 0, index);
  } else {
    add_finite(total, task, error, magnitude, ulps, bits_differ, index);
  }
}

ASSAY_FUNCTION i64 offset_of_element(const SummaryTask* task, int side, u64 index) {
  i64 offset = task->offsets[side];
  for (int axis = ASSAY_MAX_AXES - 1; axis > 0; --axis) {
    if ((u64)axis >= task->axes) continue;
    offset += (i64)(index % task->lengths[axis]) * task->strides[side][axis];
    index /= task->lengths[axis];
  }
  return offset + (i64)index * task->strides[side][0];
}

/* What one of so many threads finds. Neighbouring threads take neighbouring elements. */
ASSAY_FUNCTION Partial summarize_share(ASSAY_GLOBAL const u8* references, ASSAY_GLOBAL const u8* candidates,
                                       const SummaryTask* task, u64 reference_code, u64 candidate_code,
                                       u64 thread, u64 threads) {
  Partial total = {0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0};
  u64 index = thread;
  /* Several loads are started before the first is needed, to hide their latency. */
  for (; task->axes == 1 && index + 3 * threads < task->count; index += 4 * threads) {
    Element loaded[4][2];
    ASSAY_UNROLLED
    for (u64 i = 0; i < 4; ++i) {
      const i64 place = (i64)(index + i * threads);
      loaded[i][0] =
          load_element(reference_code, references + task->offsets[0] + place * task->strides[0][0]);
      loaded[i][1] =
          load_element(candidate_code, candidates + task->offsets[1] + place * task->strides[1][0]);
    }
    ASSAY_UNROLLED
    for (u64 i = 0; i < 4; ++i)
      add_pair(&total, task, reference_code, candidate_code, loaded[i][0], loaded[i][1], index + i * threads);
  }
  for (; index < task->count; index += threads) {
    add_pair(&total, task, reference_code, candidate_code,
             load_element(reference_code, references + offset_of_element(task, 0, index)),
             load_element(candidate_code, candidates + offset_of_element(task, 1, index)), index);
  }
  return total;
}

/* Bit i of byte n says whether place 8 n + i holds what is sought. */
ASSAY_FUNCTION void search_share(ASSAY_GLOBAL const u8* data, ASSAY_GLOBAL u8* marks, const SearchTask* task,
                                 u64 thread, u64 threads) {
  for (u64 byte = thread; 8 * byte < task->count; byte += threads) {
    u32 found = 0;
    for (u64 i = 0; i < 8 && 8 * byte + i < task->count; ++i) {
      ASSAY_GLOBAL const u8* place = data + task->offset + (8 * byte + i) * task->stride_bytes;
      u64 equal = 0;
      while (equal < task->size_bytes && place[equal] == task->sought[equal]) ++equal;
      found |= (equal == task->size_bytes ? 1U : 0U) << i;
    }
    marks[byte] = (u8)found;
  }
}

/* Kernels also need ASSAY_KERNEL, ASSAY_SHARED, ASSAY_BARRIER, ASSAY_THREAD (within its block), ASSAY_BLOCK
 * and ASSAY_BLOCKS. Each block of a summary leaves one `Partial`. */
#ifdef ASSAY_KERNEL

#define ASSAY_MERGE_BLOCK(share)                                                 \
  ASSAY_SHARED Partial partials[ASSAY_BLOCK_THREADS];                            \
  const u32 own = ASSAY_THREAD;                                                  \
  partials[own] = share;                                                         \
  for (u32 left = ASSAY_BLOCK_THREADS / 2; left > 0; left /= 2) {                \
    ASSAY_BARRIER;                                                               \
    if (own < left) partials[own] = merged(partials[own], partials[own + left]); \
  }                                                                              \
  if (own == 0) results[ASSAY_BLOCK] = partials[0];

#define ASSAY_SUMMARY_KERNEL(name, reference_code, candidate_code)                                         \
  ASSAY_KERNEL void summarize_##name(ASSAY_GLOBAL const u8* references, ASSAY_GLOBAL const u8* candidates, \
                                     ASSAY_GLOBAL Partial* results, const SummaryTask task) {              \
    ASSAY_MERGE_BLOCK(summarize_share(references, candidates, &task, reference_code, candidate_code,       \
                                      (u64)ASSAY_BLOCK* ASSAY_BLOCK_THREADS + ASSAY_THREAD,                \
                                      (u64)ASSAY_BLOCKS * ASSAY_BLOCK_THREADS))                            \
  }

ASSAY_SUMMARY_KERNEL(any, task.codes[0], task.codes[1])
#define ASSAY_OWN_KERNEL(name, code) ASSAY_SUMMARY_KERNEL(name, code, code)
ASSAY_USUAL_TYPES(ASSAY_OWN_KERNEL)

ASSAY_KERNEL void search(ASSAY_GLOBAL const u8* data, ASSAY_GLOBAL const u8* unused, ASSAY_GLOBAL u8* marks,
                         const SearchTask task) {
  (void)unused;
  search_share(data, marks, &task, (u64)ASSAY_BLOCK * ASSAY_BLOCK_THREADS + ASSAY_THREAD,
               (u64)ASSAY_BLOCKS * ASSAY_BLOCK_THREADS);
}

#endif

// NOLINTEND(modernize-*,bugprone-macro-parentheses)
