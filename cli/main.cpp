#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <assay/version.hpp>
#include <iostream>

#include "commands.hpp"
#include "core/fail.hpp"
#include "crash_guard.hpp"
#include "formats/hdf5/hdf5.hpp"
#include "report/wording.hpp"

namespace assay::cli {
namespace {

constexpr const char* kFooter = R"(Examples:
  assay diff ref.h5 new.h5 --rtol 1e-12
  assay ls new.h5

`assay COMMAND --help` says more. Exit status: 0 same, 1 different, 2 could not compare.)";

int run(int argc, char** argv) {
  CLI::App program("Proves that changed scientific code still computes the same arrays.", "assay");
  program.set_version_flag("--version", build_description, "Print the version, features and instruction set");
  program.require_subcommand(0, 1);
  const std::vector commands{add_diff(program), add_ls(program)};
  program.footer(kFooter);
  try {
    program.parse(argc, argv);
  } catch (const CLI::Success& request) {
    return program.exit(request);
  } catch (const CLI::ParseError& error) {
    const auto used = program.get_subcommands();
    fail("{} (see `assay {}--help`)", error.what(), used.empty() ? "" : used[0]->get_name() + " ");
  }
  for (const Command& command : commands) {
    if (command.app->parsed()) return command.run();
  }
  std::cerr << program.help();
  return static_cast<int>(Verdict::Error);
}

}  // namespace
}  // namespace assay::cli

int main(int argc, char** argv) {
  try {
    assay::hdf5::claim_library();
    assay::cli::guard_against_crashes();
    const int status = assay::cli::run(argc, argv);
    if (!std::cout.flush()) assay::fail("cannot write to standard output");
    return status;
  } catch (const std::exception& error) {
    std::cerr << "assay: error: " << assay::short_message(error.what()) << '\n';
    return static_cast<int>(assay::Verdict::Error);
  }
}
