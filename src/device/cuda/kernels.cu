// Built into an image that the driver loads. It needs -fmad=false, to round as the host does.

using u8 = unsigned char;
using u16 = unsigned short;
using u32 = unsigned;
using u64 = unsigned long long;
using i64 = long long;

#define ASSAY_FUNCTION __device__ __forceinline__
#define ASSAY_GENERIC template <class Real>
#define ASSAY_GLOBAL
#define ASSAY_KERNEL extern "C" __global__
#define ASSAY_SHARED __shared__
#define ASSAY_BARRIER __syncthreads()
#define ASSAY_THREAD threadIdx.x
#define ASSAY_BLOCK blockIdx.x
#define ASSAY_BLOCKS gridDim.x

ASSAY_FUNCTION double as_double(u64 bits) { return __longlong_as_double(static_cast<i64>(bits)); }
ASSAY_FUNCTION float as_float(u32 bits) { return __uint_as_float(bits); }
ASSAY_FUNCTION u64 as_ulong(double value) { return static_cast<u64>(__double_as_longlong(value)); }
ASSAY_FUNCTION u32 as_uint(float value) { return __float_as_uint(value); }
ASSAY_FUNCTION float fused(float first, float second, float third) { return __fmaf_rn(first, second, third); }

ASSAY_FUNCTION float half_value(u16 bits) {
  float value;
  asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(bits));
  return value;
}

#include "compare/element_rule.h"
#include "device/kernels.h"
#include "fingerprint/recipe.h"
// These need all of those.
#include "device/fingerprint_kernel.h"
#include "device/screen_kernel.h"
