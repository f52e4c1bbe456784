#include "report/wording.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "core/reasons.hpp"
#include "core/text.hpp"
#include "report/estimates.hpp"
#include "report/fits.hpp"
#include "report/line_wording.hpp"

namespace assay {
namespace {

constexpr std::size_t kListedParts = 3;

using Words = std::vector<std::string>;

std::string joined(const Words& words, std::string_view separator) {
  return fmt::format("{}", fmt::join(words, separator));
}

IndexStyle style_of(const ArrayReport& entry) {
  return entry.origin ? IndexStyle{entry.origin->axes_reversed, entry.origin->index_base} : IndexStyle();
}

/// A check's members are its mask, its copies and its ghosts, which are counted apart from its own values.
bool is_by_member(const ArrayReport& entry) { return !entry.members.empty() && !entry.origin; }

std::string shape_text(const Description& description, const IndexStyle& style) {
  if (!description.shape) return "null";
  return description.shape->empty() ? "scalar" : printable(style.shape_text(*description.shape), 200);
}

std::string mismatch_count(const ArrayReport& entry) {
  const bool one = entry.mismatches == 1;
  const std::string count = entry.compared == 1 ? ""
                                                : fmt::format("{} of {} ", with_commas(entry.mismatches),
                                                              with_commas(entry.compared));
  const std::string verb = one ? "differs" : "differ";
  if (entry.compared > 1 && entry.kind == ObjectKind::File) return count + "bytes " + verb;
  if (entry.compared > 1 && is_by_member(entry)) return count + "values " + verb;
  if (entry.nonfinite_mismatches == entry.mismatches) {
    return fmt::format("{}{} by NaN or infinity{}", count, verb,
                       entry.limits.forbid_nan ? ", with NaN forbidden" : "");
  }
  if (entry.fill_mismatches == entry.mismatches)
    return count + (one ? "has" : "have") + " data on one side only";
  const std::string limits = element_limits(entry.limits);
  std::string text = count + (limits.empty() ? verb : (one ? "exceeds " : "exceed ") + limits) +
                     (entry.limits.bits ? " in bits" : "");
  if (entry.nonfinite_mismatches > 0)
    text += fmt::format(", {} by NaN or infinity", with_commas(entry.nonfinite_mismatches));
  if (const Outliers& allowed = entry.limits.outliers;
      (allowed.count > 0 || allowed.percent > 0) && entry.outliers == 0)
    text +=
        fmt::format(", too many for outliers {}",
                    allowed.count > 0 ? std::to_string(allowed.count) : fmt::format("{}%", allowed.percent));
  if (entry.fill_mismatches > 0)
    text += fmt::format(", {} with data on one side only", with_commas(entry.fill_mismatches));
  return text;
}

/// Such as "worst at [3,4].mass:". Empty for a scalar.
std::string place_text(const ArrayReport& entry) {
  const Worst& worst = *entry.worst;
  if (entry.kind == ObjectKind::File) return fmt::format("first at byte {}:", worst.index.at(0));
  std::string place = worst.index.empty() ? "" : index_text(entry, worst.index);
  if (!worst.member.empty()) place += (worst.member.starts_with('[') ? "" : ".") + short_name(worst.member);
  if (place.empty()) return "";
  Words coordinates;
  for (const Coordinate& coordinate : worst.coordinates)
    coordinates.push_back(printable(coordinate.name, 40) + "=" + printable(coordinate.value.text, 40));
  if (!coordinates.empty()) place += " (" + printable(joined(coordinates, ", "), 300) + ")";
  // An element whose error has no size is the first of its kind, but another may fail before it.
  const bool first = (entry.nonfinite_mismatches + entry.fill_mismatches > 0 || !entry.errors) &&
                     entry.first_mismatch.value_or(worst.index) == worst.index;
  return fmt::format("{}{} {}:",
                     entry.mismatches == 1 ? ""
                     : first               ? "first "
                                           : "worst ",
                     is_boundary_ghosts(entry) ? "beside" : "at", place);
}

std::string worst_text(const ArrayReport& entry) {
  const std::string place = place_text(entry);
  return place + (place.empty() ? "" : " ") + values_text(*entry.worst);
}

std::string passing_text(const ArrayReport& entry) {
  if (entry.estimate) return estimate_text(entry);
  if (!entry.errors || entry.errors->max_abs == 0) return "equal";
  const Errors& errors = *entry.errors;
  return (entry.outliers > 0 ? counted(entry.outliers, "outlier") + " excused; " : "") +
         passing_error_text(errors.max_abs, errors.max_rel) +
         (errors.limit_used ? "; " + percent_text(*errors.limit_used) + " of the tolerance" : "");
}

/// The reasons to fail, in words.
std::string failure_text(const ArrayReport& entry) {
  if (has_reason(entry, Reason::Missing))
    return entry.origin ? "in the golden, but never checked" : "only in the reference";
  if (has_reason(entry, Reason::Extra))
    return entry.origin ? "checked, but not in the golden" : "only in the candidate";
  if (entry.lines) return lines_summary(entry);
  if (has_reason(entry, Reason::Coordinates) ||
      (has_reason(entry, Reason::Copies) && !entry.origin && !entry.message.empty()))
    return short_message(entry.message);
  Words words;
  if (entry.origin && has_reason(entry, Reason::Layout))
    words.push_back(short_message(entry.origin->layout_fault));
  if (has_reason(entry, Reason::Mask)) words.emplace_back("the mask differs");
  if (has_reason(entry, Reason::Ids)) return short_message(entry.message);
  if (has_reason(entry, Reason::Shape) && entry.kind == ObjectKind::File) {
    words.push_back(fmt::format("{} in the reference, {} in the candidate",
                                counted(entry.reference->shape->at(0), "byte"),
                                with_commas(entry.candidate->shape->at(0))));
  } else if (has_reason(entry, Reason::Shape) && !entry.message.empty() &&
             entry.reference->shape == entry.candidate->shape) {
    words.push_back(short_message(entry.message));
  } else if (has_reason(entry, Reason::Shape)) {
    words.push_back(fmt::format("shape {} in the reference, {} in the candidate",
                                shape_text(*entry.reference, style_of(entry)),
                                shape_text(*entry.candidate, style_of(entry))));
  }
  if (has_reason(entry, Reason::Type)) {
    words.push_back(!entry.message.empty()
                        ? short_message(entry.message)
                        : fmt::format("{} in the reference, {} in the candidate",
                                      type_and_shape(*entry.reference), type_and_shape(*entry.candidate)));
  }
  // A fingerprint counts no mismatches. Its message says how the values differ, after how the types do.
  if (has_reason(entry, Reason::Values) && entry.mismatches > 0) {
    words.push_back(mismatch_count(entry));
  } else if (has_reason(entry, Reason::Values) && !has_reason(entry, Reason::Type)) {
    words.push_back(entry.message.empty() ? "values differ" : short_message(entry.message));
  }
  if (!is_by_member(entry) && entry.estimate) {
    if (entry.kind != ObjectKind::Attribute || entry.compared > 1) words.push_back(estimate_text(entry));
  } else if (!is_by_member(entry) && entry.errors && has_reason(entry, Reason::Norm)) {
    words.push_back(fmt::format("relative L2 error {:.3g} exceeds {}", entry.errors->rel_l2,
                                entry.limits.rel_l2.value_or(0)));
  } else if (has_reason(entry, Reason::Norm)) {
    words.emplace_back("a relative L2 error exceeds its tolerance");
  } else if (!is_by_member(entry) && entry.errors && entry.compared > 1 &&
             entry.mismatches > entry.nonfinite_mismatches + entry.fill_mismatches &&
             entry.errors->rel_l2 > 0) {
    words.push_back("relative L2 error " + error_text(entry.errors->rel_l2));
  }
  if (has_reason(entry, Reason::Copies)) words.emplace_back("shared copies differ");
  if (has_reason(entry, Reason::Halo)) words.emplace_back("ghost cells differ");
  if (has_reason(entry, Reason::Attributes)) {
    words.push_back(counted(entry.attributes.size(), "attribute") +
                    (entry.attributes.size() == 1 ? " differs" : " differ"));
    if (words.size() == 1 && entry.kind == ObjectKind::Array && entry.compared > 0)
      words[0] += "; the values agree";
  }
  return joined(words, "; ");
}

bool values_fail(const ArrayReport& entry) {
  return entry.worst && (has_reason(entry, Reason::Values) || has_reason(entry, Reason::Norm));
}

/// Long strings go one above the other, where the eye finds the difference.
void add_worst(Words& lines, const ArrayReport& entry) {
  constexpr std::size_t kLongBytes = 30;
  const Worst& worst = *entry.worst;
  const std::optional<std::vector<std::uint64_t>>& first = entry.first_mismatch;
  const std::string first_cell =
      first && *first != worst.index ? "; first wrong at " + index_text(entry, *first) : "";
  if (entry.errors || worst.reference.text.size() < kLongBytes)
    return lines.push_back(worst_text(entry) + first_cell);
  if (!worst.index.empty()) lines.push_back(place_text(entry));
  lines.push_back("reference " + printable(worst.reference.text, 160));
  lines.push_back("candidate " + printable(worst.candidate.text, 160));
}

void add_parts(Words& lines, const std::vector<ArrayReport>& parts, bool all) {
  const std::size_t listed = all || parts.size() <= kListedParts + 1 ? parts.size() : kListedParts;
  for (std::size_t i = 0; i < listed; ++i) lines.push_back(part_text(parts[i]));
  if (listed < parts.size())
    lines.push_back(
        fmt::format("and {} more {}s", with_commas(parts.size() - listed), name_of(parts[0].kind)));
}

}  // namespace

std::string_view name_of(Verdict verdict) {
  return std::array{"same", "different", "error"}.at(static_cast<std::size_t>(verdict));
}

std::string_view name_of(Reason reason) {
  return std::array{"values", "norm", "shape",  "type", "attributes", "missing",    "extra",
                    "layout", "mask", "copies", "ids",  "halo",       "coordinates"}
      .at(static_cast<std::size_t>(reason));
}

std::string_view name_of(ObjectKind kind) {
  return std::array{"array", "group", "folder", "file", "link", "attribute", "member"}.at(
      static_cast<std::size_t>(kind));
}

std::string_view name_of(CheckRole role) {
  return std::array{"check", "input", "output"}.at(static_cast<std::size_t>(role));
}

std::string_view name_of(RunMode mode) {
  return std::array{"verify", "resync", "replay"}.at(static_cast<std::size_t>(mode));
}

bool is_from_fingerprint(const ArrayReport& entry) {
  return entry.estimate || (has_reason(entry, Reason::Values) && entry.mismatches == 0);
}

bool is_boundary_ghosts(const ArrayReport& part) { return part.origin && part.name == "boundary ghosts"; }

std::string error_text(long double error) { return error == 0 ? "0" : fmt::format("{:.1e}", error); }

std::string percent_text(double share) {
  return share > 0 && share < 0.01 ? "under 1%" : fmt::format("{:.0f}%", 100 * share);
}

std::string passing_error_text(long double max_abs, long double max_rel) {
  return "largest error abs " + error_text(max_abs) +
         (max_rel > kLargestPassingRel ? "" : ", rel " + error_text(max_rel));
}

std::string element_limits(const Limits& limits) {
  Words terms;
  if (limits.atol) terms.push_back(fmt::format("atol {}", *limits.atol));
  if (limits.rtol) terms.push_back(fmt::format("rtol {}", *limits.rtol));
  if (limits.scaled) terms.push_back(fmt::format("scaled {}", *limits.scaled));
  const std::string bound = joined(terms, " + ");
  return limits.ulp ? fmt::format("{}{}ulp {}", bound, bound.empty() ? "" : " and ", *limits.ulp) : bound;
}

std::string values_text(const Worst& worst) {
  std::string text = fmt::format("reference {}, candidate {}", printable(worst.reference.text, 160),
                                 printable(worst.candidate.text, 160));
  if (worst.abs_error.value_or(0) == 0) return text;
  return text + " (abs " + error_text(*worst.abs_error) +
         (worst.rel_error ? ", rel " + error_text(*worst.rel_error) : "") + ")";
}

std::string index_text(const ArrayReport& entry, const std::vector<std::uint64_t>& index) {
  return printable(style_of(entry).index_text(index), 200);
}

std::string short_name(std::string_view name) { return printable(name, 160); }

std::string short_message(std::string_view message) { return printable(message, 700); }

std::string type_and_shape(const Description& description, std::size_t max_type_bytes,
                           const IndexStyle& style) {
  std::string type = printable(description.type, max_type_bytes);
  if (!description.shape || description.shape->empty()) return type;
  return (type.ends_with(']') ? "(" + type + ")" : type) + shape_text(description, style);
}

std::string headline(const ArrayReport& entry) {
  if (entry.verdict == Verdict::Error) return short_message(entry.message);
  const bool typed = entry.kind == ObjectKind::Array && entry.reference && entry.candidate &&
                     !has_reason(entry, Reason::Shape) && !has_reason(entry, Reason::Coordinates) &&
                     !(has_reason(entry, Reason::Type) && entry.message.empty());
  const std::string text = entry.verdict == Verdict::Same ? passing_text(entry) : failure_text(entry);
  return typed ? type_and_shape(*entry.reference, 80, style_of(entry)) + "  " + text : text;
}

std::string part_text(const ArrayReport& part) {
  const std::string title = part.name.empty() ? "items"
                            : part.origin     ? part.name
                                          : fmt::format("{} {}", name_of(part.kind), short_name(part.name));
  if (part.verdict == Verdict::Error) return title + ": " + short_message(part.message);
  if (part.kind == ObjectKind::Attribute && part.worst && part.compared == 1 &&
      part.reasons == std::vector{Reason::Values})
    return title + ": " + worst_text(part);
  return title + ": " + failure_text(part) + (values_fail(part) ? "; " + worst_text(part) : "");
}

bool fails_only_by_attributes(const ArrayReport& entry) {
  return entry.verdict == Verdict::Different && entry.reasons == std::vector{Reason::Attributes};
}

std::vector<std::string> details(const ArrayReport& entry, bool all) {
  if (entry.lines) return line_details(*entry.lines, all);
  Words lines;
  if (entry.verdict == Verdict::Error && entry.mismatches > 0) lines.push_back(mismatch_count(entry));
  if (was_divided(entry)) lines.push_back("compared " + fit_text(*entry.fit));
  if (values_fail(entry) && !is_by_member(entry)) add_worst(lines, entry);
  add_parts(lines, entry.members, all);
  if (entry.verdict != Verdict::Error || entry.attributes.size() > 1) add_parts(lines, entry.attributes, all);
  return lines;
}

}  // namespace assay
