#include "report/scope_wording.hpp"

#include <fmt/ranges.h>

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

std::string name_and_source(const ScopeReport& scope) {
  if (scope.source_file.empty()) return short_name(scope.name);
  const std::string_view path = scope.source_file;
  return fmt::format("{} ({}:{})", short_name(scope.name), short_name(path.substr(path.rfind('/') + 1)),
                     scope.source_line);
}

std::string input_blame(const ScopeRow& row, const ScopeFailure& failure) {
  const std::string& name = row.report.name;
  const std::string& previous = failure.previous_scope;
  std::string text = "a fault lies before " + name_and_source(row.report);
  if (previous.empty()) return text + ", the first kernel to run";
  if (previous == name) {
    text += ", which ran after its own previous call";
  } else {
    text += (name.starts_with(previous + '/') ? ", which runs inside " : ", which ran after ") +
            short_name(previous);
  }
  if (!failure.last_checked_in.empty() && failure.last_checked_in != previous) {
    text += fmt::format("; {} was last checked in {}",
                        short_name(name_in_scope(failure.entry.origin.value_or(Origin()))),
                        short_name(failure.last_checked_in));
  }
  return text;
}

}  // namespace

bool isolates_kernels(std::optional<RunMode> mode) {
  return mode == RunMode::Resync || mode == RunMode::Replay;
}

bool is_faulty(const ScopeRow& row, std::optional<RunMode> mode) {
  const ScopeFailure* failure = row.first_failure(FailureKind::Output);
  return isolates_kernels(mode) && failure != nullptr && failure->unwritten_input.empty();
}

std::string failed_arrays_text(const ScopeRow& row, std::size_t max_bytes) {
  const std::vector<std::string>& inputs = row.report.failed_inputs;
  const std::vector<std::string>& outputs = row.report.failed_outputs;
  if (row.first_failures.size() == 1 && row.first_failures[0].kind == FailureKind::Uncompared) {
    std::vector<std::string> names = outputs.empty() ? inputs : outputs;
    if (!outputs.empty()) {
      for (const std::string& input : inputs) names.push_back("inputs/" + input);
    }
    return (outputs.empty() ? "inputs not compared: " : "not compared: ") + name_list(names, max_bytes);
  }
  if (outputs.empty()) return inputs.empty() ? "" : "inputs: " + name_list(inputs, max_bytes);
  if (inputs.empty()) return "outputs: " + name_list(outputs, max_bytes);
  return fmt::format("inputs: {}; outputs: {}", name_list(inputs, max_bytes / 4),
                     name_list(outputs, max_bytes / 4));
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
  if (failure.kind == FailureKind::Input) return input_blame(row, failure);
  if (!isolates_kernels(mode))
    return kernel + " has wrong outputs; without --resync, an earlier fault may be the cause";
  if (failure.unwritten_input.empty()) return kernel + " is faulty";
  return fmt::format(
      "{} has wrong outputs, but its input {} could not be overwritten, so the fault may lie before it",
      kernel, short_name(failure.unwritten_input));
}

std::string faulty_kernels_text(const ScopeTable& table, std::optional<RunMode> mode) {
  if (!isolates_kernels(mode)) return "";
  std::vector<std::string> faulty;
  std::vector<std::string> wrong_inputs;
  std::vector<std::string> untested;
  std::uint64_t kernels = 0;
  for (const ScopeRow& row : table.rows()) {
    if (row.has_checks) ++kernels;
    if (row.first_failure(FailureKind::Input) != nullptr) wrong_inputs.push_back(row.report.name);
    if (is_faulty(row, mode)) {
      faulty.push_back(row.report.name);
    } else if (row.first_failure(FailureKind::Output) != nullptr ||
               row.first_failure(FailureKind::Uncompared) != nullptr) {
      untested.push_back(row.report.name);
    }
  }
  std::vector<std::string> parts;
  if (!faulty.empty()) {
    parts.push_back(fmt::format("{} of {} {} faulty: {}", with_commas(faulty.size()),
                                counted(kernels, "kernel"), faulty.size() == 1 ? "is" : "are",
                                name_list(faulty, kKernelListBytes)));
  }
  if (!wrong_inputs.empty()) {
    parts.push_back((wrong_inputs.size() == 1 ? "a fault lies before " : "faults lie before ") +
                    name_list(wrong_inputs, kKernelListBytes));
  }
  if (!untested.empty()) parts.push_back("not fully tested: " + name_list(untested, kKernelListBytes));
  return fmt::format("{}", fmt::join(parts, "; "));
}

}  // namespace assay
