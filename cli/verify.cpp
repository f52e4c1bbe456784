// `assay verify` and `assay replay`, which differ only in what they ask of the program.

#include <iostream>

#include "commands.hpp"
#include "golden/replacing.hpp"
#include "supervised_run.hpp"
#include "terminal.hpp"

namespace assay::cli {
namespace {

constexpr const char* kVerifyFooter = R"(The command to run follows --, with its launcher if it has one.
Tolerances work as in `assay diff`, and override those in the program's own checks.

Examples:
  assay verify heat.h5 -- mpirun -n 4 ./heat
  assay verify heat.h5 --scaled 1e-13 --fail-fast -- ./heat_gpu
  assay verify heat.h5 --resync -- ./heat_gpu    every faulty kernel in one run
  assay verify heat.fp --rel-l2 1e-12 -- ./heat  against a fingerprint
  assay verify heat.h5 --keep -- ./heat          then `assay diff heat.h5 heat.candidate.h5`

Exit status: 0 same, 1 different, 2 could not compare, or the program failed by itself.)";

constexpr const char* kReplayFooter = R"(The driver to run follows --, with its launcher if it has one.
It calls one kernel in a loop over replay_next. Assay loads the inputs of each recorded call, and compares
the outputs.

Examples:
  assay replay hydro.h5 -- ./accelerate_driver
  assay replay hydro.h5 --steps 40 --scaled 1e-12 -- mpirun -n 4 ./accelerate_driver

Exit status: 0 same, 1 different, 2 could not compare, or the driver failed by itself.)";

int run_verify(const RunArguments& arguments, const std::vector<std::string>& command) {
  const RunFlags& flags = arguments.flags;
  const std::string candidate = flags.keep ? capture::candidate_path(arguments.golden) : "";
  std::vector inputs{arguments.golden};
  for (const std::string& input : {flags.options.rules_file, candidate}) {
    if (!input.empty()) inputs.push_back(input);
  }
  ReportFiles files(flags.reports, inputs, terminal_style(flags.options));
  const capture::Outcome outcome =
      supervise({arguments, command, arguments.app->get_name(), candidate, files.uses_standard_output(),
                 [&](const ArrayReport& entry) { files.add(entry); }});
  files.finish(outcome.report, std::cout);
  if (outcome.arrays_written > 0 && !flags.reports.quiet && !files.uses_standard_output())
    std::cout << outcome.written_text(/*verifying=*/true, candidate)
              << (outcome.report.mode == RunMode::Verify ? "; `assay accept` promotes them\n"
                                                         : ", for `assay calibrate`\n");
  return outcome.report.exit_status();
}

}  // namespace

Command add_verify(CLI::App& program, const std::vector<std::string>& command) {
  const auto arguments = std::make_shared<RunArguments>();
  CLI::App& app =
      *program.add_subcommand("verify", "Run a program, and compare what it checks with a golden");
  add_run_arguments(app, *arguments);
  app.footer(kVerifyFooter);
  return {&app, [arguments, command](Launch& /*launch*/) { return run_verify(*arguments, command); }};
}

Command add_replay(CLI::App& program, const std::vector<std::string>& command) {
  const auto arguments = std::make_shared<RunArguments>();
  CLI::App& app =
      *program.add_subcommand("replay", "Run one kernel's driver on each call that a golden recorded");
  add_run_arguments(app, *arguments);
  app.footer(kReplayFooter);
  return {&app, [arguments, command](Launch& /*launch*/) { return run_verify(*arguments, command); }};
}

}  // namespace assay::cli
