#pragma once

// Lets tallies travel between ranks.

#include "compare/overlap.hpp"
#include "engine/report_wire.hpp"
#include "engine/tally.hpp"
#include "fingerprint/wire.hpp"

namespace assay {

ASSAY_SEND_BYTES(OverlapSums::Bin)
ASSAY_SEND_MEMBERS(Summaries, fields, worst_rank)
ASSAY_SEND_MEMBERS(Tally, values, mask, sums, mask_hash, cells, ran_on_a_device)

}  // namespace assay
