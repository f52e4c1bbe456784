#include <iostream>

#include "commands.hpp"
#include "core/fail.hpp"
#include "core/file.hpp"
#include "crash_guard.hpp"
#include "diff/diff.hpp"
#include "flags/flags.hpp"
#include "formats/open.hpp"
#include "rules/rules.hpp"
#include "terminal.hpp"

namespace assay::cli {
namespace {

constexpr const char* kDiffFooter =
    R"(With no tolerance, values must be equal. Otherwise an element passes when
  |c - r| <= atol + rtol |r| + scaled max|r|,  or when it is within --ulp.
Only --atol loosens integers. Globs work as in .gitignore.

Examples:
  assay diff ref.h5 new.h5                          every array and attribute must be equal
  assay diff ref.h5 new.h5 --rtol 1e-10 --scaled 1e-14
  assay diff ref.h5 new.h5 --html report.html       a page with heat maps of what fails
  assay diff ref.h5:/fields/rho rho.npy --ulp 4     one array against a .npy file
  assay diff ref/ new/ --ignore '*.log' --ignore-attr date
  assay diff ref/ new/ --rules rules.toml --profile gpu --junit report.xml
  assay diff ref.csv new.csv --rtol 1e-6 --ignore seconds
  assay diff whole.nc monthly/ --merge --align --attrs units
  assay diff ref/ new/ --type f32 --rtol 1e-5       raw dumps, or Fortran records
  mpirun -n 16 assay diff ref.h5 new.h5             the ranks share the work

Exit status: 0 same, 1 different, 2 could not compare.)";

struct DiffArguments {
  std::string reference;
  std::string candidate;
  DiffOptions options;
  ReportChoice reports;
};

Report compare_with_progress(const DiffArguments& arguments, const RuleTables* tables, const Ranks& ranks,
                             const EntrySink& sink) {
  ProgressBar bar(!arguments.reports.quiet);
  EngineOptions options = arguments.options;
  options.max_heat_map_cells = max_heat_map_cells(options);
  options.pictures = static_cast<unsigned>(allreduce_max(ranks, pictures_wanted(options, arguments.reports)));
  options.on_progress = [&](const Progress& progress) {
    note_object(progress.name);
    bar.show(progress);
  };
  return diff_together(ranks, arguments.reference, arguments.candidate, options, tables, sink);
}

/// The files that no report may overwrite. The first two are the reference and the candidate.
std::vector<std::string> inputs_of(const DiffArguments& arguments) {
  std::vector inputs{InputPath(arguments.reference).path, InputPath(arguments.candidate).path};
  if (!arguments.options.rules_file.empty()) inputs.push_back(arguments.options.rules_file);
  return inputs;
}

int compare_and_report(const DiffArguments& arguments, const RuleTables* tables, const Launch& launch) {
  const Ranks& ranks = *launch.ranks();
  std::optional<ReportFiles> files;
  run_and_share_error(ranks, [&] {
    if (ranks.is_root())
      files.emplace(arguments.reports, inputs_of(arguments), terminal_style(arguments.options));
  });
  Report report = compare_with_progress(arguments, tables, ranks, [&](ArrayReport&& entry) {
    if (files) files->add(entry);
  });
  if (!files) return 0;
  if (launch.lacks_mpi())
    report.warnings.push_back(fmt::format("each rank compares everything: {}", kHowToGetMpi));
  files->finish(report, std::cout);
  return report.exit_status();
}

int report_error(const DiffArguments& arguments, const std::string& cause) {
  const Report report{.reference = arguments.reference, .candidate = arguments.candidate, .errors = {cause}};
  ReportFiles(arguments.reports, inputs_of(arguments), terminal_style(arguments.options))
      .write(report, std::cout);
  return report.exit_status();
}

int run_diff(const DiffArguments& arguments, Launch& launch) {
  if (launch.uses_mpi()) {
    // One name can mean a file on each machine's own disk, of which a rank must then compare all.
    const std::vector<std::string> inputs = inputs_of(arguments);
    launch.part_unless_same(stamp_of(inputs[0]) + " " + stamp_of(inputs[1]));
    return compare_and_report(arguments, /*tables=*/nullptr, launch);
  }
  // The rules may come from a pipe, so they are read once, however often the comparison starts.
  RuleTables tables;
  try {
    tables = tables_for(arguments.options);
  } catch (const Error& error) {
    return report_error(arguments, error.what());
  }
  return run_isolated([&] { return compare_and_report(arguments, &tables, launch); },
                      [&](const std::string& cause) { return report_error(arguments, cause); });
}

}  // namespace

Command add_diff(CLI::App& program) {
  const auto arguments = std::make_shared<DiffArguments>();
  CLI::App& app = *program.add_subcommand("diff", "Compare the arrays in two files or folders");
  app.add_option("REFERENCE", arguments->reference,
                 "The trusted file or folder; FILE:/path picks one array or group")
      ->required()
      ->type_name("");
  app.add_option("CANDIDATE", arguments->candidate, "The one to check, likewise")->required()->type_name("");
  add_comparison_flags(app, arguments->options, arguments->reports);
  add_matching_flags(app, arguments->options);
  add_raw_flags(app, arguments->options.raw);
  app.footer(kDiffFooter);
  return {&app, [arguments](Launch& launch) { return run_diff(*arguments, launch); }};
}

}  // namespace assay::cli
