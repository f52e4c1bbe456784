#include <iostream>

#include "commands.hpp"
#include "report/text.hpp"
#include "supervised_run.hpp"

namespace assay::cli {
namespace {

constexpr const char* kRecordFooter = R"(The command to run follows --, with its launcher if it has one.
The golden is replaced only if the program succeeds.

Examples:
  assay record heat.h5 -- ./heat
  assay record heat.h5 --steps 0:1000:100 --ignore 'timer*' -- mpirun -n 4 ./heat
  assay record heat.fp --fingerprint -- ./heat     small enough for git

Exit status: 0 recorded, 2 not.)";

int run_record(const RunArguments& arguments, const std::vector<std::string>& command) {
  const capture::Outcome outcome = supervise({arguments, command, "record", arguments.golden});
  write_diagnostics(std::cerr, outcome.report, {}, /*with_entries=*/false);
  if (outcome.report.same()) announce(outcome.written_text(/*verifying=*/false, arguments.golden));
  return outcome.report.exit_status();
}

}  // namespace

Command add_record(CLI::App& program, const std::vector<std::string>& command) {
  const auto arguments = std::make_shared<RunArguments>();
  CLI::App& app = *program.add_subcommand("record", "Run a program, and keep the arrays that it checks");
  add_run_arguments(app, *arguments);
  app.footer(kRecordFooter);
  return {&app, [arguments, command](Launch& /*launch*/) { return run_record(*arguments, command); }};
}

}  // namespace assay::cli
