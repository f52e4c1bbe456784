#include <iostream>

#include "commands.hpp"
#include "core/fail.hpp"
#include "core/file.hpp"
#include "crash_guard.hpp"
#include "diff/diff.hpp"
#include "flags/flags.hpp"
#include "formats/open.hpp"
#include "terminal.hpp"

namespace assay::cli {
namespace {

constexpr const char* kDiffFooter = R"(With no limit, values must be equal. Otherwise an element passes when
  |c - r| <= atol + rtol |r| + scaled max|r|,  or when it is within --ulp.
Only --atol loosens integers. Globs work as in .gitignore.

Examples:
  assay diff ref.h5 new.h5                          every array and attribute must be equal
  assay diff ref.h5 new.h5 --rtol 1e-10 --scaled 1e-14
  assay diff ref.h5 new.h5 --html report.html       a page with heat maps of what fails
  assay diff ref.h5:/fields/rho rho.npy --ulp 4     one array against a .npy file
  assay diff ref/ new/ --ignore '*.log' --ignore-attr date
  assay diff ref/ new/ --rules rules.toml --profile gpu --junit report.xml
  assay diff ref/ new/ --type f32 --rtol 1e-5       raw dumps, or Fortran records
  mpirun -n 16 assay diff ref.h5 new.h5             the ranks share the work

Exit status: 0 same, 1 different, 2 could not compare.)";

struct DiffArguments {
  std::string reference;
  std::string candidate;
  DiffOptions options;
  ReportChoice reports;
};

Report compare_with_progress(const DiffArguments& arguments, const Ranks& ranks) {
  ProgressBar bar(!arguments.reports.quiet);
  DiffOptions options = arguments.options;
  options.pictures = static_cast<unsigned>(allreduce_max(ranks, pictures_wanted(options, arguments.reports)));
  options.on_progress = [&](const Progress& progress) {
    note_object(progress.name);
    bar.show(progress);
  };
  return diff_together(ranks, arguments.reference, arguments.candidate, options, /*tables=*/nullptr,
                       max_pictured(arguments.options));
}

int run_diff(const DiffArguments& arguments, Launch& launch) {
  std::vector inputs{InputPath(arguments.reference).path, InputPath(arguments.candidate).path};
  if (!arguments.options.rules_file.empty()) inputs.push_back(arguments.options.rules_file);
  // One name can mean a file on each machine's own disk, of which a rank must then compare all.
  if (launch.ranks()->size() > 1) launch.part_unless_same(stamp_of(inputs[0]) + " " + stamp_of(inputs[1]));
  const Ranks& ranks = *launch.ranks();
  std::optional<ReportFiles> files;
  run_and_share_error(ranks, [&] {
    if (ranks.is_root()) files.emplace(arguments.reports, inputs, terminal_style(arguments.options));
  });
  Report report = compare_with_progress(arguments, ranks);
  if (!files) return 0;
  if (launch.lacks_mpi())
    report.warnings.push_back(fmt::format("each rank compares everything: {}", kHowToGetMpi));

  files->write(report, std::cout);
  return report.exit_status();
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
  add_raw_flags(app, arguments->options.raw);
  app.footer(kDiffFooter);
  return {&app, [arguments](Launch& launch) { return run_diff(*arguments, launch); }};
}

}  // namespace assay::cli
