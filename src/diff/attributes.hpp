#pragma once

#include <assay/report.hpp>

#include "blocks/plan.hpp"
#include "core/source.hpp"
#include "rules/rules.hpp"

namespace assay {

/// Compares two objects' attributes, and adds failures and errors to `entry`. Returns how many it looked at.
/// Where a side is a pair, each half's attributes are compared.
std::uint64_t compare_attributes(const Pair<Source*>& owners, const Rules& rules, const Rules::Cursor& cursor,
                                 ArrayReport& entry);

}  // namespace assay
