#include "report/scope_wording.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "core/text.hpp"
#include "report/wording.hpp"

namespace assay {
namespace {

constexpr std::size_t kKernelListBytes = 300;

/// At least one name, and as many more as fit.
std::string name_list(const std::vector<std::string>& names, std::size_t max_bytes) {
  std::string text;
  for (std::size_t i = 0; i < names.size(); ++i) {
    const std::string name = short_name(names[i]);
    if (i > 0 && text.size() + name.size() > max_bytes)
      return text + " and " + with_commas(names.size() - i) + " more";
    text += (i == 0 ? "" : ", ") + name;
  }
  return text;
}

bool fits(const std::vector<std::string>& names, std::size_t max_bytes) {
  std::size_t bytes = 0;
  for (const std::string& name : names) bytes += name.size() + 2;
  return bytes <= max_bytes;
}

std::string name_and_source(const ScopeReport& scope) {
  if (scope.source_file.empty()) return short_name(scope.name);
  const std::string_view path = scope.source_file;
  return fmt::format("{} ({}:{})", short_name(scope.name), short_name(path.substr(path.rfind('/') + 1)),
                     scope.source_line);
}

std::string caller_of(const ScopeFailure& failure) {
  return failure.entry.origin ? failure.entry.origin->caller : "";
}

std::string input_blame(const ScopeRow& row, const ScopeFailure& failure) {
  const std::string& name = row.report.name;
  const std::string& previous = failure.previous_scope;
  std::string text = "a fault lies before " + name_and_source(row.report);
  const std::string array = short_name(name_in_scope(failure.entry.origin.value_or(Origin())));
  // Ghosts are filled between kernels, so the kernel that ran before is no lead.
  if (failure.entry.reasons == std::vector{Reason::Halo}) return text + ", in the ghost cells of " + array;
  if (previous.empty()) return text + ", the first kernel that was checked";
  if (previous == name) {
    text += ", which ran after its own previous call";
  } else {
    text += (name.starts_with(previous + '/') ? ", which runs inside " : ", which ran after ") +
            short_name(previous);
  }
  if (!failure.last_checked_in.empty() && failure.last_checked_in != previous)
    text += fmt::format("; {} was last checked in {}", array, short_name(failure.last_checked_in));
  return text;
}

}  // namespace

bool isolates_kernels(std::optional<RunMode> mode) {
  return mode == RunMode::Resync || mode == RunMode::Replay;
}

bool is_faulty(const ScopeRow& row, std::optional<RunMode> mode) {
  const ScopeFailure* failure = row.first_failure(FailureKind::Output);
  return isolates_kernels(mode) &&
         (row.gives_wrong_input ||
          (failure != nullptr && failure->unwritten_input.empty() && !is_rounding_alone(failure->entry)));
}

std::vector<std::string> faulty_kernels(const ScopeTable& table, std::optional<RunMode> mode) {
  std::vector<const ScopeRow*> rows;
  for (const ScopeRow& row : table.rows()) {
    if (is_faulty(row, mode)) rows.push_back(&row);
  }
  std::ranges::stable_sort(rows, std::greater(), &ScopeRow::depth);
  std::vector<std::string> names(rows.size());
  std::ranges::transform(rows, names.begin(), [](const ScopeRow* row) { return row->report.name; });
  return names;
}

std::string failed_arrays_text(const ScopeRow& row, std::size_t max_bytes) {
  const std::vector<std::string>& inputs = row.report.failed_inputs;
  const std::vector<std::string>& outputs = row.report.failed_outputs;
  if (row.first_failures.size() == 1 && row.first_failures[0].kind == FailureKind::Uncompared) {
    std::vector<std::string> names = outputs.empty() ? inputs : outputs;
    if (!outputs.empty()) {
      for (const std::string& input : inputs) names.push_back("inputs/" + input);
    }
    if (names.size() > 1 && !fits(names, max_bytes)) return "not compared: " + counted(names.size(), "array");
    return (outputs.empty() ? "inputs not compared: " : "not compared: ") + name_list(names, max_bytes);
  }
  if (outputs.empty()) return inputs.empty() ? "" : "inputs: " + name_list(inputs, max_bytes);
  if (inputs.empty()) return "outputs: " + name_list(outputs, max_bytes);
  if (!fits(inputs, max_bytes / 2) || !fits(outputs, max_bytes / 2))
    return counted(inputs.size(), "input") + " and " + counted(outputs.size(), "output");
  return fmt::format("inputs: {}; outputs: {}", name_list(inputs, max_bytes), name_list(outputs, max_bytes));
}

std::string largest_error_text(const ScopeRow& row) {
  if (row.has_nonfinite) return "NaN or inf";
  // A failure may have no error to measure, and 0 would read as a pass.
  if (!row.has_checks || (row.report.largest_error == 0 && row.report.verdict != Verdict::Same)) return "-";
  return (row.is_estimated ? "about " : "") + error_text(row.report.largest_error);
}

std::string blame_text(const ScopeRow& row, const ScopeFailure& failure, std::optional<RunMode> mode) {
  const std::string kernel = name_and_source(row.report);
  if (failure.kind == FailureKind::Uncompared) return kernel + " has arrays that were not compared";
  if (is_rounding_alone(failure.entry)) {
    return fmt::format("the {} of {} differ by rounding alone, and need a wider tolerance",
                       failure.kind == FailureKind::Input ? "inputs" : "outputs", kernel);
  }
  if (const std::string caller = caller_of(failure);
      failure.kind == FailureKind::Input && isolates_kernels(mode) && !caller.empty())
    return fmt::format("{} is faulty, since its own code gives a wrong input to {}", short_name(caller),
                       kernel);
  if (failure.kind == FailureKind::Input) return input_blame(row, failure);
  if (!isolates_kernels(mode))
    return kernel + " has wrong outputs; without --resync, an earlier fault may be the cause";
  if (failure.unwritten_input.empty() && failure.input_with_wrong_ghosts.empty())
    return kernel + " is faulty";
  if (failure.unwritten_input.empty()) {
    return fmt::format("{} is faulty, unless it reads corners or layers of {} that its halo leaves out",
                       kernel, short_name(failure.input_with_wrong_ghosts));
  }
  return fmt::format(
      "{} has wrong outputs, but its input {} was not overwritten, so the fault may lie before it", kernel,
      short_name(failure.unwritten_input));
}

std::string faulty_kernels_text(const ScopeTable& table, std::optional<RunMode> mode) {
  if (!isolates_kernels(mode)) return "";
  const std::vector<std::string> faulty = faulty_kernels(table, mode);
  std::vector<std::string> wrong_inputs;
  std::vector<std::string> untested;
  std::vector<std::string> rounded;
  std::uint64_t kernels = 0;
  for (const ScopeRow& row : table.rows()) {
    if (row.has_checks) ++kernels;
    const auto fails_in = [&](FailureKind kind) {
      const ScopeFailure* failure = row.first_failure(kind);
      return failure != nullptr && !is_rounding_alone(failure->entry);
    };
    if (fails_in(FailureKind::Input) && caller_of(*row.first_failure(FailureKind::Input)).empty())
      wrong_inputs.push_back(row.report.name);
    if (is_faulty(row, mode)) continue;
    if (fails_in(FailureKind::Output) || fails_in(FailureKind::Uncompared)) {
      untested.push_back(row.report.name);
    } else if (!row.first_failures.empty() && !fails_in(FailureKind::Input)) {
      rounded.push_back(row.report.name);
    }
  }
  const auto some_or_all = [&](const std::vector<std::string>& names) {
    return kernels > 2 && names.size() == kernels ? "all " + counted(kernels, "kernel")
                                                  : name_list(names, kKernelListBytes);
  };
  std::vector<std::string> parts;
  if (!faulty.empty()) {
    parts.push_back(kernels == 1 ? short_name(faulty[0]) + " is faulty"
                                 : fmt::format("{} of {} {} faulty: {}", with_commas(faulty.size()),
                                               counted(kernels, "kernel"), faulty.size() == 1 ? "is" : "are",
                                               name_list(faulty, kKernelListBytes)));
  }
  if (!wrong_inputs.empty()) {
    parts.push_back((wrong_inputs.size() == 1 ? "a fault lies before " : "faults lie before ") +
                    some_or_all(wrong_inputs));
  }
  if (!untested.empty()) parts.push_back("not fully tested: " + some_or_all(untested));
  if (!rounded.empty()) parts.push_back("rounding alone fails " + some_or_all(rounded));
  return fmt::format("{}", fmt::join(parts, "; "));
}

}  // namespace assay
