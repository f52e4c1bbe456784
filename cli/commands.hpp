#pragma once

#include <CLI/App.hpp>
#include <functional>

#include "launch.hpp"

namespace assay::cli {

/// A subcommand, and what runs it once its arguments are parsed. `run` returns the exit status.
struct Command {
  CLI::App* app;
  std::function<int(Launch&)> run;
};

[[nodiscard]] Command add_bench_io(CLI::App& program);
[[nodiscard]] Command add_diff(CLI::App& program);
[[nodiscard]] Command add_ls(CLI::App& program);

}  // namespace assay::cli
