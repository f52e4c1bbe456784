#include "report/findings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "core/text.hpp"
#include "report/wording.hpp"

namespace assay {
namespace {

std::string member_text(const Finding& finding) {
  return finding.member.empty() ? "" : "in member " + short_name(finding.member) + ", ";
}

std::string_view meaning_of(Cause cause) {
  switch (cause) {
    case Cause::Halo: return "the exchange between blocks";
    case Cause::Boundary: return "a physical boundary condition";
    case Cause::Bounds: return "loop bounds, or a remainder loop";
    case Cause::Stale: return "cells were not computed, or not copied back";
    case Cause::Unwritten: return "cells were never initialised";
    case Cause::SinglePrecision: return "a literal or a temporary in a narrower type";
    case Cause::Constant: return "a wrong factor, sign or offset";
    case Cause::Layout: return "values are in the wrong places";
    case Cause::Race: return "a lost or unordered update";
    case Cause::RanksDisagree: return "ranks hold different copies of one value";
    case Cause::Rounding: return "nothing points to a bug";
  }
  return "";
}

}  // namespace

std::string_view name_of(FindingKind kind) {
  return std::array{"edges",         "grid",        "seams",     "region",   "isolated",   "nonfinite",
                    "zeros",         "scaled",      "offset",    "shifted",  "transposed", "permuted",
                    "phase",         "byteswapped", "precision", "rounding", "conjugate",  "unchanged",
                    "scaled_change", "garbage",     "replicas"}
      .at(static_cast<std::size_t>(kind));
}

std::string_view name_of(Cause cause) {
  return std::array{"halo",     "boundary", "bounds", "stale",          "unwritten", "single_precision",
                    "constant", "layout",   "race",   "ranks_disagree", "rounding"}
      .at(static_cast<std::size_t>(cause));
}

std::string unexplained_text(const ArrayReport& entry, std::size_t i) {
  const std::vector<Finding>& findings = entry.findings;
  const Finding& finding = findings[i];
  if (finding.remaining == 0 || (i + 1 < findings.size() && findings[i + 1].member == finding.member))
    return "";
  return fmt::format(
      "unexplained: {}{}{}{}", member_text(finding), finding.estimated ? "about " : "",
      with_commas(finding.remaining),
      finding.remaining_error > 0 ? ", with errors up to " + error_text(finding.remaining_error) : "");
}

std::string cause_text(const ArrayReport& entry, std::size_t i) {
  const Finding& finding = entry.findings[i];
  const auto says_the_same = [&](const Finding& other) {
    return other.cause == finding.cause && other.member == finding.member;
  };
  if (!finding.cause ||
      &*std::find_if(entry.findings.begin(), entry.findings.end(), says_the_same) != &finding)
    return "";
  return fmt::format("cause: {}{} ({})", member_text(finding), name_of(*finding.cause),
                     meaning_of(*finding.cause));
}

std::vector<std::string> finding_lines(const ArrayReport& entry) {
  std::vector<std::string> lines;
  for (std::size_t i = 0; i < entry.findings.size(); ++i) {
    const Finding& finding = entry.findings[i];
    lines.push_back(fmt::format("{}: {}{}", finding.kind < FindingKind::Scaled ? "where" : "what",
                                member_text(finding), short_message(finding.text)));
    if (std::string rest = unexplained_text(entry, i); !rest.empty()) lines.push_back(std::move(rest));
  }
  for (std::size_t i = 0; i < entry.findings.size(); ++i) {
    if (std::string cause = cause_text(entry, i); !cause.empty()) lines.push_back(std::move(cause));
  }
  return lines;
}

}  // namespace assay
