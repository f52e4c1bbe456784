#include <unistd.h>

#include <iostream>

#include "arguments.hpp"
#include "commands.hpp"
#include "core/fail.hpp"
#include "core/file.hpp"
#include "crash_guard.hpp"
#include "diff/diff.hpp"
#include "formats/open.hpp"
#include "report/text.hpp"
#include "report_files.hpp"
#include "terminal.hpp"

namespace assay::cli {
namespace {

constexpr const char* kFooter = R"(With no limit, values must be equal. Otherwise an element passes when
  |c - r| <= atol + rtol |r| + scaled max|r|,  or when it is within --ulp.
Only --atol loosens integers. Globs work as in .gitignore.

Examples:
  assay diff ref.h5 new.h5                          every array and attribute must be equal
  assay diff ref.h5 new.h5 --rtol 1e-10 --scaled 1e-14
  assay diff ref.h5:/fields/rho rho.npy --ulp 4     one array against a .npy file
  assay diff ref/ new/ --ignore '*.log' --ignore-attr date
  assay diff ref/ new/ --rules rules.toml --profile gpu --junit report.xml
  mpirun -n 16 assay diff ref.h5 new.h5             the ranks share the work

Exit status: 0 same, 1 different, 2 could not compare.)";

struct Arguments {
  std::string reference;
  std::string candidate;
  DiffOptions options;
  std::vector<ReportTarget> reports;
  bool quiet = false;
  bool verbose = false;
};

/// An option with one value, which `take(flag, text)` checks and stores.
template <class Take>
void add_value(CLI::App& app, const std::string& group, const std::string& flag,
               const std::string& value_name, const std::string& help, Take take) {
  const auto checked = [=](const std::string& text) {
    if (text.empty()) fail("{} needs a value", flag);
    take(flag, text);
  };
  app.add_option_function<std::string>(flag, checked, help)->type_name(value_name)->group(group);
}

void add_limits(CLI::App& app, Limits& limits) {
  const std::string group = "Limits";
  const auto into = [](std::optional<double>& limit) {
    return [&limit](const std::string& flag, const std::string& text) { limit = parse_limit(flag, text); };
  };
  add_value(app, group, "--atol", "A", "Absolute error allowed", into(limits.atol));
  add_value(app, group, "--rtol", "R", "Error allowed, relative to the reference value", into(limits.rtol));
  add_value(app, group, "--scaled", "S", "Error allowed, relative to the array's largest value",
            into(limits.scaled));
  add_value(app, group, "--ulp", "N", "Representable values allowed between the two",
            [&](const std::string& flag, const std::string& text) {
              limits.ulp = parse_count(flag, text, 0, INT64_MAX);
            });
  add_value(app, group, "--rel-l2", "X", "Limit on the whole array: ||c - r|| <= X ||r||",
            into(limits.rel_l2));
  app.add_flag("--bits", limits.bits, "Bits must be equal: -0 and NaN payloads count")->group(group);
  app.add_flag("--forbid-nan", limits.forbid_nan, "Any NaN fails, even against a NaN")->group(group);
  app.add_flag("--allow-type-change", limits.allow_type_change,
               "Let the values decide when element types differ")
      ->group(group);
}

void add_selection(CLI::App& app, DiffOptions& options) {
  const std::string group = "Selection and rules";
  const auto add_globs = [&](const std::string& flag, std::vector<std::string>& globs,
                             const std::string& help) {
    // Taken one by one and as they are: a vector option would read "[ab]" as a list.
    app.add_option(
           flag,
           [&globs](const CLI::results_t& values) {
             globs = values;
             return true;
           },
           help)
        ->type_name("GLOB")
        ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll)
        ->group(group);
  };
  add_globs("--only", options.only, "Compare only what matches (repeatable)");
  add_globs("--ignore", options.ignore, "Skip arrays, groups and files (repeatable)");
  add_globs("--ignore-attr", options.ignore_attr, "Skip attributes (repeatable)");
  add_value(app, group, "--rules", "FILE", "Limits for each array, in TOML",
            [&](const std::string& /*flag*/, const std::string& text) { options.rules_file = text; });
  add_value(app, group, "--profile", "NAME", "Lay this profile of the rules file over the rest",
            [&](const std::string& /*flag*/, const std::string& text) { options.profile = text; });
}

void add_output(CLI::App& app, Arguments& arguments) {
  const std::string group = "Reports";
  const auto written_by = [&](decltype(ReportTarget::write) write) {
    return [&arguments, write](const std::string& flag, const std::string& path) {
      arguments.reports.push_back({flag, path, write});
    };
  };
  add_value(app, group, "--json", "FILE", "Write a JSON report; - is standard output",
            written_by(write_json));
  add_value(app, group, "--junit", "FILE", "Write a JUnit XML report; - is standard output",
            written_by(write_junit));
  app.add_flag_callback(
         "--no-explain", [&] { arguments.options.explain = false; }, "Leave out hints")
      ->group(group);
  CLI::Option* quiet =
      app.add_flag("-q,--quiet", arguments.quiet, "Print errors and warnings only")->group(group);
  app.add_flag("-v,--verbose", arguments.verbose, "List every array, passed or not")
      ->excludes(quiet)
      ->group(group);
}

void add_resources(CLI::App& app, DiffOptions& options) {
  const std::string group = "Resources";
  add_value(app, group, "--threads", "N", "Threads to use (default: one for each core)",
            [&](const std::string& flag, const std::string& text) {
              options.threads = static_cast<unsigned>(parse_count(flag, text, 1, 1024));
            });
  add_value(app, group, "--memory", "SIZE", "Memory to stay under (default: 256M)",
            [&](const std::string& flag, const std::string& text) {
              options.memory_bytes = parse_size(flag, text);
            });
}

Report compare_with_progress(const Arguments& arguments, const Ranks& ranks) {
  ProgressBar bar(!arguments.quiet);
  DiffOptions options = arguments.options;
  options.on_progress = [&](const Progress& progress) {
    note_object(progress.name);
    bar.show(progress);
  };
  return diff_together(ranks, arguments.reference, arguments.candidate, options);
}

int run(const Arguments& arguments, Launch& launch) {
  std::vector inputs{Operand(arguments.reference).path, Operand(arguments.candidate).path};
  if (!arguments.options.rules_file.empty()) inputs.push_back(arguments.options.rules_file);
  // One name can mean a file on each machine's own disk, of which a rank must then compare all.
  if (launch.ranks()->size() > 1) launch.part_unless_same(stamp_of(inputs[0]) + " " + stamp_of(inputs[1]));
  const Ranks& ranks = *launch.ranks();
  std::optional<ReportFiles> files;
  together(ranks, [&] {
    if (ranks.is_root()) files.emplace(arguments.reports, inputs);
  });
  Report report = compare_with_progress(arguments, ranks);
  if (!files) return 0;
  if (launch.lacks_mpi())
    report.warnings.push_back(fmt::format("each rank compares everything: {}", kHowToGetMpi));

  const bool silent = arguments.quiet || files->uses_standard_output();
  write_diagnostics(std::cerr, report, {wants_colour(STDERR_FILENO), arguments.verbose},
                    /*with_entries=*/silent);
  if (!silent) write_results(std::cout, report, {wants_colour(STDOUT_FILENO), arguments.verbose});
  files->write(report);
  return report.exit_status();
}

}  // namespace

Command add_diff(CLI::App& program) {
  const auto arguments = std::make_shared<Arguments>();
  CLI::App& app = *program.add_subcommand("diff", "Compare the arrays in two files or folders");
  app.add_option("REFERENCE", arguments->reference,
                 "The trusted file or folder; FILE:/path picks one array or group")
      ->required()
      ->type_name("");
  app.add_option("CANDIDATE", arguments->candidate, "The one to check, likewise")->required()->type_name("");
  add_limits(app, arguments->options.limits);
  add_selection(app, arguments->options);
  add_output(app, *arguments);
  add_resources(app, arguments->options);
  app.footer(kFooter);
  return {&app, [arguments](Launch& launch) { return run(*arguments, launch); }};
}

}  // namespace assay::cli
