#pragma once

#include <cmath>
#include <cstdint>

/// element_rule.h, for the host.
namespace assay::rule {

using u64 = std::uint64_t;

#define ASSAY_FUNCTION inline
#define ASSAY_GENERIC template <class Real>
#include "compare/element_rule.h"

}  // namespace assay::rule
