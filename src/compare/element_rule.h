/* The rule for one pair of values. It is written in what C++, CUDA and OpenCL C have in common, so that the
 * reference kernel and the device kernels run the same text. Before including it, define ASSAY_FUNCTION as
 * what goes before a function, ASSAY_GENERIC as what makes `Real` a floating-point type for one, and `u64`.
 */

// NOLINTBEGIN(modernize-*,misc-redundant-expression)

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
  const bool both_nan = !(reference >= 0 || reference < 0) && !(candidate >= 0 || candidate < 0);
  return reference == candidate || (both_nan && !forbid_nan);
}

ASSAY_GENERIC ASSAY_FUNCTION Real error_bound(Real least, double rtol, Real magnitude) {
  return least + rtol * magnitude;
}

ASSAY_GENERIC ASSAY_FUNCTION bool element_fails(Real error, Real bound, u64 ulps, bool has_ulp, u64 ulp,
                                                bool bits_differ) {
  return bits_differ || (error > bound && !(has_ulp && ulps <= ulp));
}

/* How much of its limit an error uses. */
ASSAY_GENERIC ASSAY_FUNCTION double share_of_limit(Real error, Real bound, u64 ulps, bool has_ulp, u64 ulp) {
  const double of_bound = (double)(error / bound);
  return has_ulp ? fmin(of_bound, (double)ulps / fmax((double)ulp, 0.5)) : of_bound;
}

// NOLINTEND(modernize-*,misc-redundant-expression)
