#pragma once

// Tells checks, inputs and outputs apart, in calls and in reports.

namespace assay {

/// Which call a check was made with. Assay may overwrite an input or an output, and never a plain check.
enum class CheckRole { Check, Input, Output };

}  // namespace assay
