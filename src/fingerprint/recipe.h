/* The constants and mixing functions that define a fingerprint, in what C++, CUDA and OpenCL C have in
 * common. Define ASSAY_FUNCTION and u64. docs/stored-formats.md describes them: any change makes a new format
 * version. */

// NOLINTBEGIN(modernize-*)

/* Values are sketched in tiles of so many, into as many sums in each row. */
#define ASSAY_TILE 64
#define ASSAY_ROWS 4
/* A value, and its square, are summed as so many digits of so many bits. */
#define ASSAY_DIGITS 3
#define ASSAY_SQUARE_DIGITS 4
#define ASSAY_DIGIT_BITS 40
#define ASSAY_DIGIT_BASE 0x1p40

/* Those of SplitMix64. */
#define ASSAY_GOLDEN_STEP 0x9e3779b97f4a7c15UL
#define ASSAY_FIRST_FACTOR 0xbf58476d1ce4e5b9UL
#define ASSAY_SECOND_FACTOR 0x94d049bb133111ebUL

ASSAY_FUNCTION u64 mixed(u64 word) {
  word = (word ^ (word >> 30)) * ASSAY_FIRST_FACTOR;
  word = (word ^ (word >> 27)) * ASSAY_SECOND_FACTOR;
  return word ^ (word >> 31);
}

/* Bit b says whether what a tile gives to sum b of this row is negated. */
ASSAY_FUNCTION u64 signs_of_tile(u64 tile, u64 row) {
  return mixed((tile * (ASSAY_ROWS + 1) + row + 1) * ASSAY_GOLDEN_STEP);
}

ASSAY_FUNCTION u64 rotations_of_tile(u64 tile) { return signs_of_tile(tile, ASSAY_ROWS); }

/* Sum b of the row takes the tile's value at (b + rotation) mod ASSAY_TILE. */
ASSAY_FUNCTION u64 rotation_in_row(u64 rotations, u64 row) { return (rotations >> (8 * row)) % ASSAY_TILE; }

/* The hash of one value, while its words are fed in. */
typedef struct {
  u64 first;
  u64 second;
} Chain;

ASSAY_FUNCTION Chain chain_at(u64 index) {
  const Chain chain = {index * ASSAY_GOLDEN_STEP, index};
  return chain;
}

ASSAY_FUNCTION Chain chained(Chain chain, u64 word) {
  chain.first = mixed(chain.first + word);
  chain.second = mixed(chain.second + chain.first);
  return chain;
}

/* What a NaN, an infinity or a fill value is hashed as. */
#define ASSAY_MARK_NAN 1
#define ASSAY_MARK_INFINITY 2
#define ASSAY_MARK_NEGATIVE_INFINITY 3
#define ASSAY_MARK_FILL 4

// NOLINTEND(modernize-*)
