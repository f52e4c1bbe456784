#pragma once

#include <CLI/App.hpp>
#include <string>
#include <vector>

#include "capture/outcome.hpp"
#include "flags/flags.hpp"

namespace assay::cli {

/// The arguments of `assay record` and `assay verify`.
struct RunArguments {
  std::string golden;
  RunFlags flags;
  const CLI::App* app = nullptr;
};

void add_run_arguments(CLI::App& app, RunArguments& arguments, bool verifying);

/// Runs the command with checks on. Its arrays become `output`, unless that is empty, if it succeeds; the
/// outcome's count of them is 0 otherwise. What goes wrong is in the report.
[[nodiscard]] capture::Outcome supervise(const RunArguments& arguments,
                                         const std::vector<std::string>& command, bool verifying,
                                         const std::string& output, bool output_to_errors);

}  // namespace assay::cli
