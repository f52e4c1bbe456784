#include "calibrate/calibrate.hpp"

#include <fmt/format.h>

#include <iostream>

#include "commands.hpp"
#include "core/fail.hpp"
#include "crash_guard.hpp"
#include "fingerprint/file.hpp"
#include "flags/arguments.hpp"
#include "flags/flags.hpp"
#include "formats/open.hpp"
#include "report/text.hpp"
#include "terminal.hpp"

namespace assay::cli {
namespace {

constexpr const char* kCalibrateFooter =
    R"(Prints a rules file that gives each field the kind of tolerance that fits, and the tightest
value, times the margin, that accepts every run against every other. Tolerances grow with the steps,
unless the runs are a golden and candidates that were kept under --resync or replay.

Examples:
  assay calibrate gcc.h5 clang.h5 perturbed.h5 > rules.toml
  assay verify gcc.h5 --rules rules.toml -- ./program
  assay calibrate golden.h5 resynced.h5 > kernels.toml
  assay calibrate run1/ run2/ run3/ --margin 10 --ignore '*.log' --ignore-attr date

Exit status: 0 if it printed rules, else 2.)";

calibrate::Calibration calibrate_with_progress(calibrate::Request request) {
  ProgressBar bar(/*wanted=*/true);
  request.options.on_progress = [&](const Progress& progress) {
    note_object(progress.name);
    bar.show(progress);
  };
  return calibrate::calibrate(request);
}

int run_calibrate(const calibrate::Request& request) {
  for (const std::string& operand : request.runs) {
    if (const std::string path = InputPath(operand).path; fingerprint::is_fingerprint(path))
      fail_in(path, "is a fingerprint, and calibrating needs the values");
  }
  const calibrate::Calibration result = calibrate_with_progress(request);
  std::cout << result.rules << std::flush;
  write_diagnostics(std::cerr, {.errors = result.errors, .warnings = result.warnings}, {},
                    /*with_entries=*/false);
  return result.errors.empty() ? 0 : static_cast<int>(Verdict::Error);
}

}  // namespace

Command add_calibrate(CLI::App& program) {
  const auto request = std::make_shared<calibrate::Request>();
  DiffOptions& options = request->options;
  CLI::App& app = *program.add_subcommand("calibrate", "Write a rules file from runs that you trust");
  add_words(app, "RUN", request->runs, "Two or more goldens, files or folders")
      ->required()
      ->expected(1, -1)
      ->allow_extra_args()
      ->type_name("");
  app.add_option_function<std::string>(
         "--margin", [request](const std::string& text) { request->margin = parse_limit("--margin", text); },
         fmt::format("Tolerances are so many times what the runs need (default: {})", request->margin))
      ->type_name("X");
  app.add_flag("--rel-l2", request->for_fingerprints,
               "Write rel_l2 tolerances, which a fingerprint can judge");
  add_words(app, "--only", options.only, "Calibrate only what matches (repeatable)")->type_name("GLOB");

  const std::string group = "Also written into the rules";
  add_words(app, "--ignore", options.ignore, "Skip arrays, groups and files (repeatable)")
      ->type_name("GLOB")
      ->group(group);
  add_attribute_flags(app, options, group);
  app.add_flag("--forbid-nan", options.limits.forbid_nan, "Refuse runs that hold a NaN")->group(group);
  app.add_flag("--allow-type-change", options.limits.allow_type_change, "The runs may differ in precision")
      ->group(group);
  app.add_option("--rules", options.rules_file, "Start from these; an array with a rule's tolerance keeps it")
      ->type_name("FILE")
      ->group(group);
  add_matching_flags(app, options);
  add_raw_flags(app, options.raw);
  add_resource_flags(app, options);
  app.footer(kCalibrateFooter);
  return {&app, [request](Launch& /*launch*/) { return run_calibrate(*request); }};
}

}  // namespace assay::cli
