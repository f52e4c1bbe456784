#pragma once

#include <assay/report.hpp>

#include "compare/type_pairing.hpp"
#include "core/array.hpp"

// Filling in a report.
namespace assay {

[[nodiscard]] Description describe(const ArrayInfo& info);

/// Notes a reason to fail, once. An error stays an error.
void add_reason(ArrayReport& entry, Reason reason);

/// Makes the entry an error. The first cause is kept.
void add_error(ArrayReport& entry, const std::exception& error);

/// Describes both sides, and notes how their shapes and types differ. True if values can be compared.
bool compare_forms(const ArrayInfo& reference, const ArrayInfo& candidate, const TypePairing& pairing,
                   const Limits& limits, ArrayReport& entry);

/// Derives the report's verdict from its errors and entries.
void derive_verdict(Report& report);

}  // namespace assay
