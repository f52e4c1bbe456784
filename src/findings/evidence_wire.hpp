#pragma once

#include "core/wire.hpp"
#include "findings/evidence.hpp"

// How evidence is serialised, to be sent between ranks.
namespace assay::findings {

ASSAY_SEND_MEMBERS(MismatchRun, index, error, length, sign, sample_level, relation)
ASSAY_SEND_MEMBERS(MismatchGroup, count, too_high, largest_error, runs, min_sample_level, has_unplaced)
ASSAY_SEND_BYTES(Relation)
ASSAY_SEND_MEMBERS(RelatedMismatches, relation, group, residual, tested_cells)
ASSAY_SEND_MEMBERS(Rearrangement, shift, axes, swaps_bytes)
ASSAY_SEND_MEMBERS(RearrangedMismatches, rearrangement, count, distinct_values)
ASSAY_SEND_MEMBERS(SampledCell, index, reference, candidate, level)
ASSAY_SEND_MEMBERS(CellSample, count, cells)
ASSAY_SEND_MEMBERS(Reordering, kind, axis)
ASSAY_SEND_MEMBERS(Evidence, cells, rearrangements, relations, classes, zero_references, nonfinite_references,
                   nearly_rounding, large_errors, hash_difference, hashed_cells, reordering, large_cells,
                   small_cells, first_index, typical_magnitude)

}  // namespace assay::findings
