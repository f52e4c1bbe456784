#pragma once

// Lets the names of checks and scopes travel between ranks.

#include "core/wire.hpp"
#include "golden/recorded_step.hpp"

namespace assay::capture {

ASSAY_SEND_MEMBERS(CheckKey, step, scope, role, name, repeat)
ASSAY_SEND_MEMBERS(SourceLine, file, line)

}  // namespace assay::capture
