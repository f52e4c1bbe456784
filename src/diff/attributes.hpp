#pragma once

#include <assay/report.hpp>

#include "blocks/plan.hpp"
#include "core/source.hpp"
#include "rules/rules.hpp"

// Comparing the attributes of two groups or arrays.

namespace assay {

/// What was learnt from two objects' attributes, besides their failures.
struct AttributeCounts {
  std::uint64_t compared = 0;
  /// Those of `units` and `calendar` that are ignored, and differ. Equal numbers then mean different things.
  std::vector<std::string> ignored_units = {};
};

/// Which attributes say nothing more, whatever the rules.
struct Exemptions {
  /// In a golden, Assay's own.
  bool in_golden = false;
  /// The `units` and `calendar` of times that are compared as instants.
  bool are_instants = false;
};

/// Compares two objects' attributes, and adds failures and errors to `entry`.
/// Where a side is a pair, each half's attributes are compared.
AttributeCounts compare_attributes(const Pair<Source*>& owners, const Rules& rules,
                                   const Rules::Cursor& cursor, const Exemptions& exempt, ArrayReport& entry);

}  // namespace assay
