#pragma once

#include "core/wire.hpp"
#include "explain/evidence.hpp"

namespace assay::explain {

ASSAY_SEND_MEMBERS(Run, index, error, length, sign, luck, relation)
ASSAY_SEND_MEMBERS(Group, count, too_high, largest_error, runs, least_luck, has_unplaced)
ASSAY_SEND_BYTES(Relation)
ASSAY_SEND_MEMBERS(Related, relation, group, residual, tested_cells)
ASSAY_SEND_MEMBERS(Move, shift, axes, swaps_bytes)
ASSAY_SEND_MEMBERS(Moved, move, count)
ASSAY_SEND_MEMBERS(Reordering, kind, axis)
ASSAY_SEND_MEMBERS(Evidence, cells, moves, relations, sorts, zero_references, nonfinite_references,
                   nearly_rounding, gross, hash_difference, hashed_cells, reordering)

}  // namespace assay::explain
