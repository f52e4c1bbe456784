#pragma once

#include <assay/report.hpp>

#include "blocks/sweep.hpp"
#include "rules/rules.hpp"

namespace assay {

[[nodiscard]] Description describe(const ArrayInfo& info);

/// Compares the shapes, types and values of two arrays, and adds what it finds to `entry`.
/// A failure to read them goes there too. Returns the bytes of the reference that were compared.
std::uint64_t compare_arrays(const Pair<const Array*>& arrays, const Policy& policy,
                             const Resources& resources, ArrayReport& entry);

/// Notes a reason to fail, once. An error stays an error.
void add_reason(ArrayReport& entry, Reason reason);

/// Makes the entry an error. The first cause is kept.
void add_error(ArrayReport& entry, const std::exception& error);

}  // namespace assay
