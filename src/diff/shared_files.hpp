#pragma once

#include <assay/report.hpp>

#include "core/source.hpp"

namespace assay {

/// Warns of each file that two different inputs have both led to, since its values were compared with
/// themselves. That is an error if either input has another file of that name beside it: the mark of a
/// copied run whose absolute links still point at the original.
void check_shared_files(const Source& reference, const Source& candidate, Report& report);

}  // namespace assay
