#include "report/findings.hpp"

#include <fmt/format.h>

#include <array>

#include "core/text.hpp"
#include "report/wording.hpp"

namespace assay {

std::string_view name_of(FindingKind kind) {
  return std::array{"edges", "grid",        "seams",     "region",  "isolated",   "nonfinite",
                    "zeros", "scaled",      "offset",    "shifted", "transposed", "permuted",
                    "phase", "byteswapped", "precision", "rounding"}
      .at(static_cast<std::size_t>(kind));
}

std::vector<std::string> finding_lines(const ArrayReport& entry) {
  std::vector<std::string> lines;
  const std::vector<Finding>& findings = entry.findings;
  for (std::size_t i = 0; i < findings.size(); ++i) {
    const Finding& finding = findings[i];
    const std::string member = finding.member.empty() ? "" : "in member " + short_name(finding.member) + ", ";
    lines.push_back(fmt::format("{}: {}{}", finding.kind < FindingKind::Scaled ? "where" : "what", member,
                                short_message(finding.text)));
    if (finding.remaining == 0 || (i + 1 < findings.size() && findings[i + 1].member == finding.member))
      continue;
    lines.push_back(fmt::format(
        "unexplained: {}{}{}{}", member, finding.estimated ? "about " : "", with_commas(finding.remaining),
        finding.remaining_error > 0 ? ", with errors up to " + error_text(finding.remaining_error) : ""));
  }
  return lines;
}

}  // namespace assay
