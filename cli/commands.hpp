#pragma once

#include <CLI/App.hpp>
#include <functional>

#include "launch.hpp"

// The subcommands of `assay`. Each has a file of its own, which adds its flags to the parser and runs it.

namespace assay::cli {

/// A subcommand, and what runs it once its arguments are parsed. `run` returns the exit status.
struct Command {
  CLI::App* app;
  std::function<int(Launch&)> run;
};

[[nodiscard]] Command add_accept(CLI::App& program);
[[nodiscard]] Command add_bench_io(CLI::App& program);
[[nodiscard]] Command add_calibrate(CLI::App& program);
[[nodiscard]] Command add_completions(CLI::App& program);
[[nodiscard]] Command add_devices(CLI::App& program);
[[nodiscard]] Command add_diff(CLI::App& program);
[[nodiscard]] Command add_fingerprint(CLI::App& program);
[[nodiscard]] Command add_kernels(CLI::App& program);
/// Only for the help and completions: h5diff's arguments have a grammar of their own, and go to `run_h5diff`.
[[nodiscard]] Command add_h5diff(CLI::App& program);
[[nodiscard]] int run_h5diff(std::span<char*> arguments);
[[nodiscard]] Command add_ls(CLI::App& program);
[[nodiscard]] Command add_manual(CLI::App& program);
/// `command` is what follows "--", which the parser never sees.
[[nodiscard]] Command add_record(CLI::App& program, const std::vector<std::string>& command);
[[nodiscard]] Command add_replay(CLI::App& program, const std::vector<std::string>& command);
[[nodiscard]] Command add_verify(CLI::App& program, const std::vector<std::string>& command);

[[nodiscard]] inline bool runs_a_program(std::string_view name) {
  return name == "record" || name == "verify" || name == "replay";
}

}  // namespace assay::cli
