#pragma once

#include "findings/symptoms.hpp"

// Says why an array differs, once its findings say what was seen. An array gets one cause or none, since the
// few cells that a first cause leaves over would otherwise get false ones of their own.
namespace assay::findings {

/// Gives the cause, if one is proved, to the finding that shows it, and adds that finding if it is missing.
/// Only that finding keeps a next step. Without a cause, the next steps say what would settle it.
[[nodiscard]] std::vector<Finding> with_cause(Symptoms symptoms, const Observations& seen,
                                              RoundingVerdict rounding);

/// Takes back what a finding says about a bug, for an array that follows an earlier failure in its run.
void mark_as_inherited(Finding& finding);

}  // namespace assay::findings
