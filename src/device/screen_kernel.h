/* The screen of compare/screen.hpp on a device, for dense pairs of f32, f16 or bf16. device/kernels.h comes
 * first. Define `fused`, an f32 multiply-add, and `half_value` and `as_uint`. The bounds come from a sample
 * of the arrays. */

// NOLINTBEGIN(modernize-*,bugprone-macro-parentheses)

#define ASSAY_SCREENED_TYPES(X) \
  X(f32, ASSAY_FLOAT | 4) X(f16, ASSAY_FLOAT | 2) X(bf16, ASSAY_FLOAT | ASSAY_BFLOAT | 2)
#define ASSAY_VECTOR_BYTES 16
/* A thread screens so many vectors, and only then adds in double and goes back to those that are not settled.
 */
#define ASSAY_ROUNDS 16

/* One load. */
typedef struct __attribute__((aligned(ASSAY_VECTOR_BYTES))) {
  u32 words[4];
} Vector;

typedef struct {
  SummaryTask pairs;
  u32 vectors;
  /* Before this vector, an error must be below the sample's largest, since a tie would be the worst element.
   */
  u32 first_tie;
  float error_before_ties;
  float error;
  float relative;
  float floor;
  float rtol;
  float magnitude;
  u32 ulps;
  u32 unused;
} ScreenTask;

ASSAY_FUNCTION u32 bits_in(u64 code, Vector vector, u32 place) {
  return ASSAY_SIZE_OF(code) == 4 ? vector.words[place]
         : place % 2 == 0         ? vector.words[place / 2] & 0xffff
                                  : vector.words[place / 2] >> 16;
}

ASSAY_FUNCTION float float_of(u64 code, u32 bits) {
  return ASSAY_SIZE_OF(code) == 4 ? as_float(bits)
         : ASSAY_IS_BFLOAT(code)  ? as_float(bits << 16)
                                  : half_value((u16)bits);
}

ASSAY_FUNCTION void add_exactly(Partial* total, ASSAY_GLOBAL const u8* references,
                                ASSAY_GLOBAL const u8* candidates, const SummaryTask* task, u64 code,
                                u64 first, u64 end) {
  ASSAY_NOT_UNROLLED
  for (u64 index = first; index < end; ++index) {
    add_pair(total, task, code, code, load_element(code, references + index * ASSAY_SIZE_OF(code)),
             load_element(code, candidates + index * ASSAY_SIZE_OF(code)), index);
  }
}

/* Of one thread's pairs. The rough sums are used, or the others. */
typedef struct {
  float rough[2];
  double fine[2];
} Squares;

/* Adds the squares only if it settles all of the pairs. It has no branch. */
ASSAY_FUNCTION bool settles(const ScreenTask* task, u64 code, bool is_rough, Vector references,
                            Vector candidates, float most, Squares* sums) {
  Squares more = *sums;
  bool is_within = true;
  u32 signs = 0;
  ASSAY_UNROLLED
  for (u32 place = 0; place < ASSAY_VECTOR_BYTES / ASSAY_SIZE_OF(code); ++place) {
    const u32 reference_bits = bits_in(code, references, place);
    const u32 candidate_bits = bits_in(code, candidates, place);
    const float reference = float_of(code, reference_bits);
    const float error = fabsf(float_of(code, candidate_bits) - reference);
    const float magnitude = fabsf(reference);
    is_within &= error <= most;
    is_within &= magnitude <= task->magnitude;
    is_within &= candidate_bits - reference_bits + task->ulps <= 2 * task->ulps;
    signs |= as_uint(fused(task->relative, magnitude, -error)) |
             as_uint(fused(task->rtol, magnitude, task->floor - error));
    if (is_rough) {
      more.rough[0] = fused(error, error, more.rough[0]);
      more.rough[1] = fused(reference, reference, more.rough[1]);
    } else {
      more.fine[0] += (double)error * error;
      more.fine[1] += (double)reference * reference;
    }
  }
  is_within &= signs >> 31 == 0;
  *sums = is_within ? more : *sums;
  return is_within;
}

ASSAY_FUNCTION Partial screen_share(ASSAY_GLOBAL const u8* reference_memory,
                                    ASSAY_GLOBAL const u8* candidate_memory, const ScreenTask* task, u64 code,
                                    bool is_rough, u32 thread, u32 threads) {
  Partial total = {0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0};
  ASSAY_GLOBAL const u8* references = reference_memory + task->pairs.offsets[0];
  ASSAY_GLOBAL const u8* candidates = candidate_memory + task->pairs.offsets[1];
  const u64 per_vector = ASSAY_VECTOR_BYTES / ASSAY_SIZE_OF(code);
  for (u32 start = thread; start < task->vectors; start += ASSAY_ROUNDS * threads) {
    const u32 left = (task->vectors - start - 1) / threads + 1;
    const u32 rounds = left < ASSAY_ROUNDS ? left : ASSAY_ROUNDS;
    Squares sums = {{0, 0}, {0, 0}};
    u32 unsettled = 0;
    ASSAY_UNROLLED_BY_4
    for (u32 turn = 0; turn < rounds; ++turn) {
      const u32 place = start + turn * threads;
      const bool is_settled = settles(task, code, is_rough, ((ASSAY_GLOBAL const Vector*)references)[place],
                                      ((ASSAY_GLOBAL const Vector*)candidates)[place],
                                      place < task->first_tie ? task->error_before_ties : task->error, &sums);
      unsettled |= (is_settled ? 0U : 1U) << turn;
    }
    total.error_squares += is_rough ? sums.rough[0] : sums.fine[0];
    total.reference_squares += is_rough ? sums.rough[1] : sums.fine[1];
    for (u64 place = start; unsettled != 0; unsettled >>= 1, place += threads) {
      if ((unsettled & 1) != 0)
        add_exactly(&total, references, candidates, &task->pairs, code, place * per_vector,
                    (place + 1) * per_vector);
    }
  }
  if (thread == 0)
    add_exactly(&total, references, candidates, &task->pairs, code, task->vectors * per_vector,
                task->pairs.count);
  return total;
}

#ifdef ASSAY_KERNEL

#define ASSAY_SCREEN_KERNEL(name, code, is_rough)                                              \
  ASSAY_KERNEL void name(ASSAY_GLOBAL const u8* references, ASSAY_GLOBAL const u8* candidates, \
                         ASSAY_GLOBAL Partial* results, const ScreenTask task) {               \
    ASSAY_MERGE_BLOCK(screen_share(references, candidates, &task, code, is_rough,              \
                                   (u32)(ASSAY_BLOCK * ASSAY_BLOCK_THREADS + ASSAY_THREAD),    \
                                   (u32)(ASSAY_BLOCKS * ASSAY_BLOCK_THREADS)))                 \
  }
#define ASSAY_SCREEN_KERNELS(name, code) \
  ASSAY_SCREEN_KERNEL(screen_rough_##name, code, true) ASSAY_SCREEN_KERNEL(screen_fine_##name, code, false)
ASSAY_SCREENED_TYPES(ASSAY_SCREEN_KERNELS)

#endif

// NOLINTEND(modernize-*,bugprone-macro-parentheses)
