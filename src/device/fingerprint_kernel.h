/* The kernel that takes a fingerprint's sums. fingerprint/recipe.h and device/kernels.h come first. */

// NOLINTBEGIN(modernize-*)

/* The numbers lie in runs of consecutive indices. Each item of work is one tile that a run may touch. */
typedef struct {
  /* Only its first code, and its axes. Side 0 gives where a number is in memory, and side 1 its index. */
  SummaryTask places;
  u64 run_length;
  u64 tiles_per_run;
  u64 items;
  /* To the units of the level that the largest value is thought to have. */
  double scale;
  /* How many threads take a share. */
  u64 shares;
} FingerprintTask;

/* What one thread finds. It has the same sum of each row. */
typedef struct {
  i64 digits[ASSAY_ROWS][ASSAY_DIGITS];
  i64 squares[ASSAY_SQUARE_DIGITS];
  /* Each is a high word and a low one. */
  u64 hash[2];
  u64 places[2];
  u64 bits[2];
  u64 nans;
  u64 infinities;
  double min;
  double max;
} FingerprintShare;

ASSAY_FUNCTION void add_chain(u64* hash, Chain chain) {
  hash[0] += chain.second;
  hash[1] += chain.first ^ chain.second;
}

ASSAY_FUNCTION void add_digits(i64* sums, int count, double number) {
  ASSAY_UNROLLED
  for (int i = 0; i < count; ++i) {
    const i64 digit = (i64)number;
    sums[i] += digit;
    number = (number - (double)digit) * ASSAY_DIGIT_BASE;
  }
}

/* 0 for what is not finite, and for what is above the level: the host then tries again. */
ASSAY_FUNCTION double in_units(double value, double scale) {
  return fabs(value * scale) < ASSAY_DIGIT_BASE ? value * scale : 0;
}

ASSAY_FUNCTION void hash_number(FingerprintShare* share, u64 code, u64 bits, u64 index, double scale) {
  const double value = value_of(code, bits);
  const Chain start = chain_at(index);
  if (is_finite(value)) {
    share->min = fmin(share->min, value);
    share->max = fmax(share->max, value);
  }
  if (!ASSAY_IS_FLOAT(code)) {
    const u64 steps = steps_of(code, bits);
    const Chain chain = chained(start, is_negative(code, bits) ? 0 - steps : steps);
    const bool fits_a_word = ASSAY_IS_SIGNED(code) || steps >> 63 == 0;
    if (steps != 0) add_chain(share->hash, fits_a_word ? chain : chained(chained(chain, 0), 0));
  } else if (value == 0) {
    if (bits != 0) add_chain(share->bits, chained(start, 1));
  } else if (is_finite(value)) {
    const double scaled = in_units(value, scale);
    add_chain(share->hash, chained(start, as_ulong(value)));
    add_digits(share->squares, ASSAY_SQUARE_DIGITS, scaled * scaled * (1 / ASSAY_DIGIT_BASE));
  } else if (fabs(value) > 0) {
    ++share->infinities;
    add_chain(share->places, chained(start, value > 0 ? ASSAY_MARK_INFINITY : ASSAY_MARK_NEGATIVE_INFINITY));
  } else {
    ++share->nans;
    add_chain(share->places, chained(start, ASSAY_MARK_NAN));
    add_chain(share->bits, chained(chained(start, bits), 0));
  }
}

/* `threads` is a multiple of a tile. Each loads the value that falls to its own sum, so none need add to
 * another's. */
ASSAY_FUNCTION FingerprintShare fingerprint_share(ASSAY_GLOBAL const u8* data, const FingerprintTask* task,
                                                  u64 thread, u64 threads) {
  const double infinity = as_double((u64)0x7ff << 52);
  FingerprintShare share = {{{0}}, {0}, {0}, {0}, {0}, 0, 0, infinity, -infinity};
  const SummaryTask* places = &task->places;
  const u64 code = places->codes[0];
  const u64 place = thread % ASSAY_TILE;
  const bool has_even_steps = task->run_length == places->lengths[places->axes - 1];
  const i64 step = places->strides[0][places->axes - 1];
  for (u64 item = thread / ASSAY_TILE; item < task->items; item += threads / ASSAY_TILE) {
    const u64 run = item / task->tiles_per_run;
    const u64 start = run * task->run_length;
    const u64 first_index = (u64)offset_of_element(places, 1, start);
    const i64 first_offset = offset_of_element(places, 0, start);
    const u64 tile = first_index / ASSAY_TILE + (item - run * task->tiles_per_run);
    const u64 rotations = rotations_of_tile(tile);
    ASSAY_UNROLLED
    for (u64 row = 0; row < ASSAY_ROWS; ++row) {
      const u64 index = tile * ASSAY_TILE + (place + rotation_in_row(rotations, row)) % ASSAY_TILE;
      const u64 in_run = index - first_index;
      if (in_run >= task->run_length || (row > 0 && !ASSAY_IS_FLOAT(code))) continue;
      const u64 bits =
          load_bits(code, data + (has_even_steps ? first_offset + (i64)in_run * step
                                                 : offset_of_element(places, 0, start + in_run)));
      if (row == 0) hash_number(&share, code, bits, index, task->scale);
      if (!ASSAY_IS_FLOAT(code)) continue;
      const double scaled = in_units(value_of(code, bits), task->scale);
      add_digits(share.digits[row], ASSAY_DIGITS,
                 (signs_of_tile(tile, row) >> place & 1) != 0 ? -scaled : scaled);
    }
  }
  return share;
}

/* Leaves in each of the first `threads` shares the sum of all that are a multiple of `threads` beyond it. */
ASSAY_FUNCTION void fold_shares(ASSAY_GLOBAL FingerprintShare* shares, u64 count, u64 thread, u64 threads) {
  FingerprintShare sum = shares[thread];
  for (u64 next = thread + threads; next < count; next += threads) {
    const FingerprintShare share = shares[next];
    ASSAY_UNROLLED
    for (int i = 0; i < ASSAY_ROWS * ASSAY_DIGITS; ++i)
      sum.digits[i / ASSAY_DIGITS][i % ASSAY_DIGITS] += share.digits[i / ASSAY_DIGITS][i % ASSAY_DIGITS];
    ASSAY_UNROLLED
    for (int i = 0; i < ASSAY_SQUARE_DIGITS; ++i) sum.squares[i] += share.squares[i];
    ASSAY_UNROLLED
    for (int i = 0; i < 2; ++i) {
      sum.hash[i] += share.hash[i];
      sum.places[i] += share.places[i];
      sum.bits[i] += share.bits[i];
    }
    sum.nans += share.nans;
    sum.infinities += share.infinities;
    sum.min = fmin(sum.min, share.min);
    sum.max = fmax(sum.max, share.max);
  }
  shares[thread] = sum;
}

#ifdef ASSAY_KERNEL

ASSAY_KERNEL void fold_fingerprint(ASSAY_GLOBAL const u8* data, ASSAY_GLOBAL const u8* unused,
                                   ASSAY_GLOBAL FingerprintShare* shares, const FingerprintTask task) {
  (void)data;
  (void)unused;
  fold_shares(shares, task.shares, (u64)ASSAY_BLOCK * ASSAY_BLOCK_THREADS + ASSAY_THREAD,
              (u64)ASSAY_BLOCKS * ASSAY_BLOCK_THREADS);
}

ASSAY_KERNEL void take_fingerprint(ASSAY_GLOBAL const u8* data, ASSAY_GLOBAL const u8* unused,
                                   ASSAY_GLOBAL FingerprintShare* shares, const FingerprintTask task) {
  (void)unused;
  const u64 thread = (u64)ASSAY_BLOCK * ASSAY_BLOCK_THREADS + ASSAY_THREAD;
  shares[thread] = fingerprint_share(data, &task, thread, (u64)ASSAY_BLOCKS * ASSAY_BLOCK_THREADS);
}

#endif

// NOLINTEND(modernize-*)
