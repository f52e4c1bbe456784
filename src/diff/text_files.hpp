#pragma once

// What a walk does with text files: reading both sides in the same way, and choosing their limits.

#include <assay/report.hpp>
#include <set>

#include "blocks/plan.hpp"
#include "core/source.hpp"
#include "rules/rules.hpp"

namespace assay {

/// Where only one side is a table, and the other is no file of arrays, the table is compared as a whole file
/// too. This returns that replacement, and null for a side that stays. `cursor` is at the file. A table
/// stays if only some of its columns are selected, since they would then go uncompared.
[[nodiscard]] Pair<std::unique_ptr<Source>> read_alike(const Pair<Source*>& sides, const Rules& rules,
                                                       const Rules::Cursor& cursor,
                                                       std::set<std::string>& warnings);

/// A fingerprint of release 0.4 holds some formats as plain files and folders. If `other` is such an object,
/// this opens `own` in the same way. Null otherwise.
[[nodiscard]] std::unique_ptr<Source> as_fingerprinted(Source& own, Source& other);

/// Whether the sides that are there are free text. Only the text outside a table can be compared with none.
[[nodiscard]] bool are_texts(const Pair<Source*>& sides);

/// Whether a side is a table that could not be read, and has a column that is selected.
[[nodiscard]] bool hides_selected_column(const Pair<Source*>& sides, const Rules& rules,
                                         const Rules::Cursor& cursor);

/// Unless the text `is_named`, by the command or by a rule, it takes only the limits that attributes do.
[[nodiscard]] Policy policy_for_text(const Policy& policy, bool is_named);

/// Compares them into `entry`, and adds to the totals of `report`. False if they turn out to be binary, or
/// cannot be parsed but are equal, so that they are to be compared as bytes. Throws if they cannot be read.
[[nodiscard]] bool compare_texts(const Pair<Source*>& sides, const Policy& policy, ArrayReport& entry,
                                 Report& report);

}  // namespace assay
