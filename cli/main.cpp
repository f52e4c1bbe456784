#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <algorithm>
#include <array>
#include <assay/version.hpp>
#include <iostream>

#include "commands.hpp"
#include "core/fail.hpp"
#include "crash_guard.hpp"
#include "flags/flags.hpp"
#include "formats/hdf5/hdf5.hpp"
#include "report/wording.hpp"

namespace assay::cli {
namespace {

constexpr const char* kMainFooter = R"(Examples:
  assay record golden.h5 -- ./program
  assay verify golden.h5 -- mpirun -n 4 ./program
  assay diff ref.h5 new.h5 --rtol 1e-12
  assay ls new.h5

`assay COMMAND --help` says more. Exit status: 0 same, 1 different, 2 could not compare.)";

bool is_named_h5diff(std::string_view program) { return program == "h5diff" || program.ends_with("/h5diff"); }

/// A command that stops early, even on a misspelt flag, must not leave an earlier run's pass in the files
/// that it was to write. The words may not have parsed, so any other word of a diff is taken for an input,
/// and spared.
void clear_earlier_reports(std::span<char*> arguments) {
  std::vector<std::string> words(arguments.begin(), std::ranges::find(arguments, std::string_view("--")));
  ReportChoice reports = reports_named_in(words);
  std::erase_if(reports.targets, [&](const ReportTarget& target) {
    if (words[0] != "diff") return false;
    std::vector<std::string> inputs(words.begin() + 1, words.end());
    const auto flag = std::ranges::search(inputs, std::array{target.flag, target.path});
    inputs.erase(flag.begin(), flag.end());
    try {
      refuse_inputs(target, inputs);
      return false;
    } catch (const Error&) {
      return true;
    }
  });
  ReportFiles::clear_earlier(reports);
}

int run_main(int argc, char** argv, Launch& launch) {
  if (is_named_h5diff(argv[0])) return run_h5diff({argv + 1, argv + argc});
  if (argc > 1 && argv[1] == std::string_view("h5diff")) return run_h5diff({argv + 2, argv + argc});
  CLI::App program("Proves that changed scientific code still computes the same arrays.", "assay");
  program.set_version_flag("--version", build_description, "Print the version, features and instruction set");
  program.require_subcommand(0, 1);
  char** const end = argv + argc;
  char** const dashes =
      argc > 1 && runs_a_program(argv[1]) ? std::find(argv, end, std::string_view("--")) : end;
  const std::vector<std::string> to_run(dashes == end ? end : dashes + 1, end);
  const std::vector commands{add_record(program, to_run), add_verify(program, to_run),
                             add_replay(program, to_run), add_accept(program),
                             add_calibrate(program),      add_diff(program),
                             add_fingerprint(program),    add_ls(program),
                             add_kernels(program),        add_h5diff(program),
                             add_devices(program),        add_bench_io(program),
                             add_completions(program),    add_manual(program)};
  program.footer(kMainFooter);
  const auto clear_reports = [&] {
    if (launch.ranks()->is_root()) clear_earlier_reports({argv + 1, end});
  };
  try {
    program.parse(static_cast<int>(dashes - argv), argv);
  } catch (const CLI::Success& request) {
    return launch.ranks()->is_root() ? program.exit(request) : 0;
  } catch (const CLI::ParseError& error) {
    clear_reports();
    const auto used = program.get_subcommands();
    const bool has_extras = dynamic_cast<const CLI::ExtrasError*>(&error) != nullptr;
    if (has_extras && dashes == end && !used.empty() && runs_a_program(used[0]->get_name()))
      fail("{}; give the program after --, as in `assay {} GOLDEN -- ./program`", error.what(),
           used[0]->get_name());
    fail("{} (see `assay {}--help`)", error.what(), used.empty() ? "" : used[0]->get_name() + " ");
  } catch (const Error&) {
    clear_reports();
    throw;
  }
  clear_reports();
  for (const Command& command : commands) {
    if (command.app->parsed()) return command.run(launch);
  }
  std::cerr << program.help();
  return static_cast<int>(Verdict::Error);
}

}  // namespace
}  // namespace assay::cli

int main(int argc, char** argv) {
  std::optional<assay::cli::Launch> launch;
  int status = 0;
  try {
    assay::hdf5::claim_library();
    const std::string_view command = argc > 1 && !assay::cli::is_named_h5diff(argv[0]) ? argv[1] : "";
    launch.emplace(std::span(argv + 1, argv + argc),
                   command == "diff" || command == "kernels" || command == "bench-io");
    assay::cli::guard_against_crashes();
    status = assay::cli::run_main(argc, argv, *launch);
    if (!std::cout.flush()) assay::fail("cannot write to standard output");
  } catch (const std::exception& error) {
    if (!launch || launch->ranks()->is_root())
      std::cerr << "assay: error: " + assay::short_message(error.what()) + '\n';
    status = static_cast<int>(assay::Verdict::Error);
  }
  return launch ? launch->finish(status) : status;
}
