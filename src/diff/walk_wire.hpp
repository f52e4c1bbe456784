#pragma once

#include "diff/walk.hpp"
#include "engine/report_wire.hpp"

// Lets the results of a walk travel between ranks.

namespace assay {

ASSAY_SEND_BYTES(EntryPosition)
ASSAY_SEND_MEMBERS(LargeArrays, route, own_name, policy, size_bytes, divisible, position, entry,
                   sharing_group)
ASSAY_SEND_MEMBERS(WalkResult, skipped_arrays, skipped_ghosts, linked_files, same_files, ignored_units,
                   warnings, positions, large_arrays, names_hash)

}  // namespace assay
