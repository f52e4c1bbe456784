#pragma once

// Compiles the device kernels' shared parts as host code, so that both sides agree on their structs.

#include <bit>
#include <cmath>
#include <cstdint>

#include "compare/element_rule.hpp"

/// kernels.h without its kernels: the structs that they take and leave, and the work of one thread.
namespace assay::device::kernels {

using u8 = std::uint8_t;
using u16 = std::uint16_t;
using u32 = std::uint32_t;
using i64 = std::int64_t;
using namespace rule;

inline double as_double(u64 bits) { return std::bit_cast<double>(bits); }
inline float as_float(u32 bits) { return std::bit_cast<float>(bits); }
inline u64 as_ulong(double value) { return std::bit_cast<u64>(value); }
inline u32 as_uint(float value) { return std::bit_cast<u32>(value); }
inline float fused(float first, float second, float third) { return std::fma(first, second, third); }

#define ASSAY_GLOBAL
#include "device/kernels.h"

inline float half_value(u16 bits) { return static_cast<float>(value_of(ASSAY_FLOAT | 2, bits)); }

#include "fingerprint/recipe.h"
// These need both of those.
#include "device/fingerprint_kernel.h"
#include "device/screen_kernel.h"

}  // namespace assay::device::kernels
