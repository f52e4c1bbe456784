#pragma once

#include <assay/report.hpp>
#include <cereal/types/memory.hpp>

#include "compare/comparer.hpp"
#include "core/pictures.hpp"
#include "core/wire.hpp"
#include "rules/rules.hpp"

// Lets results travel between processes.
namespace assay {

ASSAY_SEND_BYTES(Limits)
ASSAY_SEND_MEMBERS(RawFormat, type, shape, big_endian, column_major, offset, records)
ASSAY_SEND_MEMBERS(Crop, widths, on_every_axis)
ASSAY_SEND_MEMBERS(Transpose, reverses, axes)
ASSAY_SEND_MEMBERS(Reading, raw, transpose, flip, crop, key, pair, merge, table, mesh, mesh_tolerance)
ASSAY_SEND_BYTES(Equivalence)
ASSAY_SEND_BYTES(Outliers)
ASSAY_SEND_MEMBERS(MemberPolicy, name, limits, from_rule, is_ignored)
ASSAY_SEND_MEMBERS(Policy, limits, from_rule, equivalence, alignment, members, lists_passing_members)
ASSAY_SEND_MEMBERS(Settings, limits, forbid_nan, allow_type_change, ignore, ignore_attr, readings,
                   equivalence, outliers, alignment, attrs, ignore_lines)
ASSAY_SEND_MEMBERS(Rule, match, settings, origin, rename)
ASSAY_SEND_MEMBERS(RuleTables, defaults, rules)
ASSAY_SEND_BYTES(Errors)
ASSAY_SEND_BYTES(Summary)
ASSAY_SEND_BYTES(PictureCell)
ASSAY_SEND_BYTES(PictureScale)
ASSAY_SEND_MEMBERS(ErrorHistogram, of_limit, first_exponent, passing, failing, equal, unsized, unmatched,
                   unseen)
ASSAY_SEND_MEMBERS(Raster, box, cell, cells, reference, candidate, failing, passing)
ASSAY_SEND_BYTES(PlottedPosition)
ASSAY_SEND_MEMBERS(Pictures, overview, close_up, focus, member, complex, histogram, worst, positions)
ASSAY_SEND_BYTES(Fit)
ASSAY_SEND_BYTES(Estimate)
ASSAY_SEND_MEMBERS(Finding, kind, text, count, sign, remaining, remaining_error, estimated, next_step, rule,
                   member, details, cause)
ASSAY_SEND_MEMBERS(Value, data, text)
ASSAY_SEND_MEMBERS(Coordinate, name, value)
ASSAY_SEND_MEMBERS(Worst, index, member, reference, candidate, abs_error, rel_error, coordinates)
ASSAY_SEND_MEMBERS(TextLine, number, text)
ASSAY_SEND_MEMBERS(LineDifference, reference, candidate, word)
ASSAY_SEND_MEMBERS(TextDifferences, changed, missing, added, first)
ASSAY_SEND_MEMBERS(FieldSummary, summary, worst)
ASSAY_SEND_MEMBERS(Description, type, shape)
ASSAY_SEND_MEMBERS(Origin, step, field, source_file, source_line, rank, axes_reversed, index_base,
                   layout_fault, scope, role, scope_file, scope_line, omitted_input, caller)
ASSAY_SEND_MEMBERS(ArrayReport, name, kind, verdict, reasons, reference, candidate, limits, compared,
                   mismatches, nonfinite_mismatches, errors, worst, members, attributes, absent_with, message,
                   hints, origin, fill_mismatches, findings, pictures, fit, estimate, is_blank,
                   first_mismatch, outliers, lines)
ASSAY_SEND_MEMBERS(ScopeReport, name, verdict, calls, failed_calls, first_step, failed_inputs, failed_outputs,
                   largest_error, source_file, source_line)
ASSAY_SEND_MEMBERS(Report, verdict, reference, candidate, arrays, errors, warnings, linked_files, ignored,
                   attributes_compared, bytes_compared, seconds, provenance, mode, scopes, ignored_lines)

/// The rules file is read by rank 0 alone: it may be a pipe, or differ from one machine to the next.
[[nodiscard]] inline Rules rules_on_all(const Ranks& ranks, const DiffOptions& options) {
  return {options, from_root(ranks, [&] { return tables_for(options); })};
}

}  // namespace assay
