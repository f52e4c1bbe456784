#pragma once

#include <assay/report.hpp>

#include "blocks/plan.hpp"
#include "core/source.hpp"

namespace assay {

/// Warns of each file that two different inputs have both led to, since its values were compared with
/// themselves. That is an error if either input has another file of that name beside it: the mark of a
/// copied run whose absolute links still point at the original.
/// `paths` are the files that were opened, which a link may have led `inputs` out of.
void check_shared_files(const Pair<std::string>& paths, const Pair<Source*>& inputs, Report& report);

}  // namespace assay
