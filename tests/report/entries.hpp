#pragma once

#include <fmt/format.h>

#include <assay/report.hpp>
#include <sstream>
#include <string>

// Made-up entries, as a verified program would give them.
namespace assay::test {

inline ArrayReport passing(std::int64_t step, const std::string& scope, const std::string& name,
                           CheckRole role = CheckRole::Output) {
  const std::string field =
      (scope.empty() ? "" : scope + "/") + (role == CheckRole::Input ? "inputs/" : "") + name;
  const Description description{"f64", std::vector<std::uint64_t>{8, 8}};
  return {.name = fmt::format("/step_{}/{}", step, field),
          .verdict = Verdict::Same,
          .reference = description,
          .candidate = description,
          .compared = 64,
          .errors = Errors{.max_reference = 4},
          .origin = Origin{.step = step,
                           .field = field,
                           .scope = scope,
                           .role = role,
                           .scope_file = scope.empty() ? "" : "/src/hydro.cpp",
                           .scope_line = 7}};
}

inline ArrayReport failing(std::int64_t step, const std::string& scope, const std::string& name,
                           CheckRole role = CheckRole::Output, double error = 1) {
  ArrayReport entry = passing(step, scope, name, role);
  entry.verdict = Verdict::Different;
  entry.reasons = {Reason::Values};
  entry.mismatches = 3;
  entry.errors = Errors{.max_abs = error, .max_rel = error / 2, .max_reference = 4};
  entry.worst =
      Worst{.index = {1, 2}, .reference = {2.0, "2"}, .candidate = {2 + error, fmt::format("{}", 2 + error)}};
  return entry;
}

/// An entry that fails with no values to compare.
inline ArrayReport uncompared(ArrayReport entry, Reason reason) {
  entry.verdict = Verdict::Different;
  entry.reasons = {reason};
  entry.compared = 0;
  entry.errors.reset();
  return entry;
}

inline Report report_of(std::optional<RunMode> mode, std::vector<ArrayReport> entries) {
  Report report{.verdict = Verdict::Same, .arrays = std::move(entries), .mode = mode};
  for (const ArrayReport& entry : report.arrays) report.verdict = std::max(report.verdict, entry.verdict);
  return report;
}

inline std::string text_of(const Report& report) {
  std::ostringstream out;
  out << report;
  return out.str();
}

inline std::string written(void (*write)(std::ostream&, const Report&), const Report& report) {
  std::ostringstream out;
  write(out, report);
  return out.str();
}

}  // namespace assay::test
