#pragma once

#include "core/wire.hpp"
#include "fingerprint/sums.hpp"

// Lets sums travel between processes.
namespace assay::fingerprint {

ASSAY_SEND_BYTES(Hash)
ASSAY_SEND_BYTES(Digits<ASSAY_DIGITS>)
ASSAY_SEND_BYTES(Sums::Totals)
ASSAY_SEND_MEMBERS(Sums, totals, listed, slots)

}  // namespace assay::fingerprint
