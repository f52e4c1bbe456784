#include "supervised_run.hpp"

#include <fmt/ranges.h>

#include <filesystem>

#include "capture/fingerprint_verifier.hpp"
#include "capture/selection.hpp"
#include "capture/settings.hpp"
#include "child.hpp"
#include "core/fail.hpp"
#include "diff/entries.hpp"
#include "fingerprint/file.hpp"
#include "formats/open.hpp"
#include "launch.hpp"
#include "store/new_file.hpp"
#include "terminal.hpp"

namespace assay::cli {
namespace {

namespace fs = std::filesystem;
using capture::Outcome;

/// New for each run, so that no earlier outcome can be taken for this one's.
class RunFolder {
 public:
  RunFolder() : path_(fs::absolute(fs::temp_directory_path()) / "assay-run-XXXXXX") {
    if (mkdtemp(path_.data()) == nullptr) fail_with_errno(path_);
  }
  RunFolder(const RunFolder&) = delete;
  RunFolder& operator=(const RunFolder&) = delete;
  ~RunFolder() {
    std::error_code ignored;
    fs::remove_all(path_, ignored);
  }

  [[nodiscard]] const std::string& path() const { return path_; }

 private:
  std::string path_;
};

/// Refuses now what the program would find wrong only once it has started.
void check_arguments(const RunArguments& arguments, bool verifying, const std::string& output) {
  if (is_one_of_many())
    fail("put the launcher in the command, as in `assay {} GOLDEN -- mpirun -n 4 PROGRAM`",
         verifying ? "verify" : "record");
  static_cast<void>(capture::StepList(arguments.flags.steps));
  const std::string& rules = arguments.flags.options.rules_file;
  if (std::error_code ignored; fs::exists(rules, ignored) && !fs::is_regular_file(rules, ignored))
    fail_in(rules, "is not a regular file, which the program could read in its turn");
  static_cast<void>(Rules(arguments.flags.options));
  if (verifying && fingerprint::is_fingerprint(arguments.golden)) {
    capture::check_fingerprint(arguments.golden, arguments.flags.keep, arguments.flags.check_copies);
  } else if (verifying) {
    static_cast<void>(capture::Provenance::of(*open_path(arguments.golden)));
  }
  if (!output.empty()) capture::make_way_for(output, /*is_candidate=*/verifying, arguments.flags.fingerprint);
}

/// Several processes may verify one golden, each by itself; all must pass.
Outcome outcome_of(std::vector<std::optional<Outcome>> outcomes, const Ending& ending, bool writes) {
  Outcome worst{{.verdict = Verdict::Same}};
  bool found = false;
  bool unfinished = false;
  for (std::optional<Outcome>& outcome : outcomes) {
    unfinished = unfinished || !outcome;
    if (outcome && (!std::exchange(found, true) || outcome->report.verdict > worst.report.verdict))
      worst = *std::move(outcome);
  }
  std::vector<std::string>& errors = worst.report.errors;
  const bool exited_with_verdict =
      worst.told_program && ending.signal == 0 && ending.status == worst.report.exit_status();
  if (writes && outcomes.size() > 1 && errors.empty() && !unfinished) {
    errors = {fmt::format("{} processes each wrote arrays of their own; ranks must call use_communicator",
                          outcomes.size())};
  } else if (!ending.is_success() && !exited_with_verdict) {
    if (std::find(errors.begin(), errors.end(), ending.text()) == errors.end())
      errors.push_back(ending.text());
  } else if (unfinished && errors.empty()) {
    errors.emplace_back("the program ended before its checks were finished");
  } else if (!found) {
    errors.emplace_back(
        "the program made no check; is it built with Assay, and does its launcher pass on the ASSAY_ "
        "variables?");
  }
  return worst;
}

/// Reports are written here, so the program is told only which pictures they need.
std::string flags_for_program(const RunArguments& arguments, bool verifying) {
  const DiffOptions& options = arguments.flags.options;
  const unsigned pictures = verifying ? pictures_wanted(options, arguments.flags.reports) : 0;
  return flags_as_text(*arguments.app,
                       {"--rules", "--profile", "--json", "--junit", "--html", "--quiet", "--verbose"}) +
         (pictures > 0 ? fmt::format(" --pictures={} --max-pictured={}", pictures, max_pictured(options))
                       : "");
}

Outcome run(const RunArguments& arguments, const std::vector<std::string>& command, bool verifying,
            const std::string& output, bool output_to_errors) {
  if (command.empty())
    fail("give the program after --, as in `assay {} GOLDEN -- ./program`", verifying ? "verify" : "record");
  check_arguments(arguments, verifying, output);
  std::optional<NewFile> new_file;
  if (!output.empty()) new_file.emplace(output, output);
  const RunFolder folder;
  const DiffOptions& options = arguments.flags.options;
  capture::Environment{.mode = verifying ? "verify" : "record",
                       .golden = fs::absolute(arguments.golden),
                       .rules = options.rules_file.empty() ? "" : fs::absolute(options.rules_file),
                       .profile = options.profile,
                       .options = flags_for_program(arguments, verifying),
                       .run_folder = folder.path(),
                       .pending = new_file ? new_file->partial_path() : ""}
      .write();
  const Ending ending = run_child(command, output_to_errors);
  if (new_file) NewFile::remove_leftovers(new_file->partial_path());
  Outcome outcome = outcome_of(capture::read_outcomes(folder.path()), ending, new_file.has_value());
  if (!outcome.report.errors.empty()) outcome.arrays_written = 0;
  if (new_file && outcome.arrays_written > 0) new_file->publish(/*sync=*/true);
  return outcome;
}

}  // namespace

void add_run_arguments(CLI::App& app, RunArguments& arguments, bool verifying) {
  arguments.app = &app;
  app.add_option("GOLDEN", arguments.golden, "The file of trusted arrays")->required()->type_name("");
  add_run_flags(app, arguments.flags, verifying);
}

Outcome supervise(const RunArguments& arguments, const std::vector<std::string>& command, bool verifying,
                  const std::string& output, bool output_to_errors) {
  Outcome outcome;
  try {
    outcome = run(arguments, command, verifying, output, output_to_errors);
  } catch (const std::exception& error) {
    outcome.report.errors.emplace_back(cause_of(error));
  }
  outcome.report.reference = arguments.golden;
  outcome.report.candidate = fmt::format("{}", fmt::join(command, " "));
  derive_verdict(outcome.report);
  return outcome;
}

}  // namespace assay::cli
