#include "supervised_run.hpp"

#include <fmt/ranges.h>
#include <unistd.h>

#include <csignal>

#include <filesystem>

#include "checks/selection.hpp"
#include "core/fail.hpp"
#include "golden/replacing.hpp"
#include "launch.hpp"
#include "process/error_socket.hpp"
#include "process/run_folder.hpp"
#include "process/settings.hpp"
#include "store/new_file.hpp"
#include "terminal.hpp"
#include "verify/verifier.hpp"

namespace assay::cli {
namespace {

namespace fs = std::filesystem;
using capture::Outcome;

/// Refuses now what the program would find wrong only once it has started. Returns what a report says
/// of the golden's making.
std::string check_request(const RunRequest& request) {
  const RunArguments& arguments = request.arguments;
  const RunFlags& flags = arguments.flags;
  if (request.command.empty())
    fail("give the program after --, as in `assay {} GOLDEN -- ./program`", request.mode);
  if (is_one_of_many())
    fail("put the launcher in the command, as in `assay {} GOLDEN -- mpirun -n 4 PROGRAM`", request.mode);
  static_cast<void>(capture::StepList(flags.steps));
  const std::string& rules = flags.options.rules_file;
  if (std::error_code ignored; fs::exists(rules, ignored) && !fs::is_regular_file(rules, ignored))
    fail_in(rules, "is not a regular file, which the program could read in its turn");
  static_cast<void>(Rules(flags.options));
  const capture::VerifyOptions options = capture::verify_options(request.mode, flags);
  if (request.mode == "record") {
    capture::check_replaceable(request.output, flags.fingerprint);
    return "";
  }
  const capture::Golden golden(arguments.golden, *single_process());
  capture::check_serves(golden, options, flags.keep);
  if (!request.output.empty()) capture::remove_candidate(request.output);
  return golden.provenance_text();
}

std::string folder_of(const std::string& path) { return fs::absolute(path).parent_path(); }

/// Every process reads the golden, so its folder is shared, and the working folder usually is. The temporary
/// folder comes last, since compute nodes often have their own.
std::unique_ptr<capture::RunFolder> new_run_folder(const RunArguments& arguments) {
  std::error_code ignored;
  std::vector<std::string> parents{folder_of(arguments.golden), ".", fs::temp_directory_path(ignored)};
  if (!arguments.flags.run_folder.empty()) parents = {arguments.flags.run_folder};
  for (std::size_t i = 0;; ++i) {
    try {
      if (capture::remove_abandoned_run_folders(parents[i])) {
        NewFile::remove_if_abandoned(arguments.golden);
        NewFile::remove_if_abandoned(capture::candidate_path(arguments.golden));
      }
      return std::make_unique<capture::RunFolder>(parents[i]);
    } catch (const Error& error) {
      if (i + 1 == parents.size())
        fail("{}; the run needs a folder to report through, which --run-folder chooses", error.what());
    }
  }
}

/// The run's arrays, which wait in a folder beside their file until the run is known to have succeeded.
class PendingOutput {
 public:
  explicit PendingOutput(const std::string& path)
      : path_(path), file_(path, path), folder_(folder_of(file_.partial_path())) {
    capture::remove_abandoned_run_folders(folder_of(file_.partial_path()));
  }

  [[nodiscard]] std::string pending_path() const { return folder_.path() + "/arrays"; }
  void keep_alive() const { folder_.keep_alive(); }

  void publish(bool is_fingerprint) {
    // The program itself may have written a file of that name meanwhile.
    capture::check_replaceable(path_, is_fingerprint);
    if (std::rename(pending_path().c_str(), file_.partial_path().c_str()) != 0) fail_with_errno(path_);
    file_.publish(/*sync=*/true);
  }

 private:
  std::string path_;
  NewFile file_;
  capture::RunFolder folder_;
};

/// Reports are written here, so the program is told only which pictures they need.
std::string flags_for_program(const RunRequest& request) {
  const RunFlags& flags = request.arguments.flags;
  const unsigned pictures = request.mode == "record" ? 0 : pictures_wanted(flags.options, flags.reports);
  return flags_as_text(*request.arguments.app, {"--rules", "--profile", "--json", "--junit", "--html",
                                                "--quiet", "--verbose", "--run-folder"}) +
         (pictures > 0 ? fmt::format(" --pictures={} --max-heat-map-cells={}", pictures,
                                     max_heat_map_cells(flags.options))
                       : "");
}

void run(const RunRequest& request, Outcome& outcome) {
  const RunArguments& arguments = request.arguments;
  const DiffOptions& options = arguments.flags.options;
  const bool verifying = request.mode != "record";
  const capture::WatchedFile golden(verifying ? arguments.golden : "");
  const capture::WatchedFile rules(options.rules_file);
  const std::string provenance = check_request(request);
  const std::unique_ptr<capture::RunFolder> folder = new_run_folder(arguments);
  std::optional<PendingOutput> output;
  if (!request.output.empty()) output.emplace(request.output);

  const capture::Environment settings{
      .mode = request.mode,
      .golden = fs::absolute(arguments.golden),
      .rules = options.rules_file.empty() ? "" : fs::absolute(options.rules_file),
      .profile = options.profile,
      .options = flags_for_program(request),
      .run_folder = folder->path(),
      .pending = output ? output->pending_path() : ""};
  capture::write_command_settings(folder->path(), settings);
  settings.write();
  const capture::ErrorSocket socket(folder->path());
  const Ending ending = run_child(request.command, request.output_to_errors, [&] {
    folder->keep_alive();
    if (output) output->keep_alive();
  });

  std::vector<std::string> errors = socket.take_errors();
  for (std::string& error : capture::posted_errors(folder->path())) errors.push_back(std::move(error));
  outcome =
      judge_run(capture::read_journals(folder->path()), errors, ending, output.has_value(), request.on_entry);
  outcome.report.provenance = provenance;
  if (!outcome.report.errors.empty()) return;
  golden.check_unchanged();
  rules.check_unchanged();
  if (output && outcome.arrays_written > 0) output->publish(!verifying && arguments.flags.fingerprint);
}

}  // namespace

void add_run_arguments(CLI::App& app, RunArguments& arguments) {
  arguments.app = &app;
  app.add_option("GOLDEN", arguments.golden, "The file of trusted arrays")->required()->type_name("");
  add_run_flags(app, arguments.flags, app.get_name());
}

Outcome supervise(const RunRequest& request) {
  Outcome outcome;
  Report& report = outcome.report;
  try {
    run(request, outcome);
  } catch (const std::exception& error) {
    report.errors.emplace_back(cause_of(error));
  }
  report.reference = request.arguments.golden;
  if (request.mode != "record")
    report.mode = request.mode == "replay"         ? RunMode::Replay
                  : request.arguments.flags.resync ? RunMode::Resync
                                                   : RunMode::Verify;
  report.candidate = fmt::format("{}", fmt::join(request.command, " "));
  if (!report.errors.empty()) {
    report.verdict = Verdict::Error;
    outcome.arrays_written = 0;
  }
  if (outcome.arrays_written > 0) std::signal(SIGPIPE, SIG_IGN);
  return outcome;
}

void announce(const std::string& line) {
  std::signal(SIGPIPE, SIG_IGN);
  const std::string text = line + '\n';
  [[maybe_unused]] const ssize_t written = write(STDOUT_FILENO, text.data(), text.size());
}

}  // namespace assay::cli
