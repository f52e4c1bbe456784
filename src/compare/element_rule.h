/* The rule for one pair of values. It is written in what C++, CUDA and OpenCL C have in common, so that the
 * reference kernel and the device kernels run the same text. Before including it, define ASSAY_FUNCTION as
 * what goes before a function, ASSAY_GENERIC as what makes `Real` a floating-point type for one, and `u64`.
 */

// NOLINTBEGIN(modernize-*,misc-redundant-expression)

/* The test of one element, as every kernel reads it. `Tolerance::for_kernels` makes it. Each member has 8
 * bytes, so that all compilers lay it out alike. */
typedef struct {
  double floor;
  double rtol;
  u64 has_ulp;
  u64 ulp;
  /* Whether `ulp` is the only term, so that failures are ranked by their ULPs. */
  u64 only_ulp;
  u64 several_terms;
  u64 bits;
  u64 forbid_nan;
} ElementTest;

/* A modulus is computed on parts scaled by 2^-600 or 2^600 if the larger is beyond 2^400 or 2^-400. All
 * kernels use this one formula, so that they agree to the last bit. */
#define ASSAY_MODULUS_RANGE 0x1p400
#define ASSAY_MODULUS_SHIFT 0x1p600

ASSAY_FUNCTION double modulus_of(double real, double imaginary) {
  const double larger = fmax(fabs(real), fabs(imaginary));
  const double scale = larger > ASSAY_MODULUS_RANGE       ? 1 / ASSAY_MODULUS_SHIFT
                       : larger < 1 / ASSAY_MODULUS_RANGE ? ASSAY_MODULUS_SHIFT
                                                          : 1;
  real *= scale;
  imaginary *= scale;
  return sqrt(real * real + imaginary * imaginary) * (1 / scale);
}

/* For two parts of which one is not finite. */
ASSAY_GENERIC ASSAY_FUNCTION bool nonfinite_match(Real reference, Real candidate, bool forbid_nan) {
  const bool both_nan =
      reference != reference && candidate != candidate; /* NOLINT(misc-redundant-expression) */
  return reference == candidate || (both_nan && !forbid_nan);
}

/* The floor is passed apart, since a type wider than double may need more of it than `test` holds. */
ASSAY_GENERIC ASSAY_FUNCTION Real error_bound(const ElementTest* test, Real least, Real magnitude) {
  return least + test->rtol * magnitude;
}

ASSAY_GENERIC ASSAY_FUNCTION bool element_fails(const ElementTest* test, Real error, Real bound, u64 ulps,
                                                bool bits_differ) {
  return bits_differ || (error > bound && !(test->has_ulp != 0 && ulps <= test->ulp));
}

/* How much of its limit an error uses. */
ASSAY_GENERIC ASSAY_FUNCTION double share_of_limit(const ElementTest* test, Real error, Real bound,
                                                   u64 ulps) {
  const double of_bound = (double)(error / bound);
  return test->has_ulp != 0 ? fmin(of_bound, (double)ulps / fmax((double)test->ulp, 0.5)) : of_bound;
}

// NOLINTEND(modernize-*,misc-redundant-expression)
