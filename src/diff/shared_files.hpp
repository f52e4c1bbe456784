#pragma once

#include <assay/report.hpp>
#include <map>
#include <set>
#include <string>

#include "blocks/plan.hpp"
#include "core/source.hpp"

// Noticing that the two sides of a comparison lead to one file, whose values then pass against themselves.

namespace assay {

/// For each pair of files that was opened, the other files that each led to. An absent side has no path.
using LinkedFiles = std::map<Pair<std::string>, Pair<std::set<std::string>>>;

/// Whether two paths lead to one file or folder.
[[nodiscard]] bool are_one_file(const std::string& first, const std::string& second);

/// `paths` are the files that were opened, which a link may have led `inputs` out of. Null inputs are absent.
void note_linked_files(const Pair<std::string>& paths, const Pair<Source*>& inputs, LinkedFiles& files);

/// Lists the linked files in the report. Warns of each that two different inputs have both led to, since its
/// values were compared with themselves. That is an error if either input has another file of that name
/// beside it: the mark of a copied run whose absolute links still point at the original.
void report_linked_files(const LinkedFiles& files, Report& report);

}  // namespace assay
