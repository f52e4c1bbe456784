#pragma once

// Comes before Highway's headers. Vectors are members of structs here, which the scalable instruction sets do
// not allow. The other two would add much to the build and nothing that the kernels use.
#define HWY_DISABLED_TARGETS \
  (HWY_SSSE3 | HWY_AVX3_DL | HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128 | HWY_RVV)
