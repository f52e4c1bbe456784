#include <chrono>
#include <csignal>
#include <filesystem>
#include <iostream>
#include <thread>

#include "core/fail.hpp"
#include "core/wire.hpp"
#include "flags/report_files.hpp"
#include "golden/replacing.hpp"
#include "process/delivery.hpp"
#include "process/journal.hpp"
#include "process/run_folder.hpp"
#include "report/run.hpp"
#include "report/text.hpp"
#include "report/wording.hpp"

namespace assay::capture {
namespace {

/// How long ranks wait for each other as they exit.
constexpr std::chrono::seconds kLongestWait{300};

/// False if it took too long.
bool wait_until(const std::function<bool()>& is_done) {
  const auto deadline = std::chrono::steady_clock::now() + kLongestWait;
  std::chrono::milliseconds pause{1};
  for (; !is_done(); pause = std::min(2 * pause, std::chrono::milliseconds(250))) {
    if (std::chrono::steady_clock::now() > deadline) return false;
    std::this_thread::sleep_for(pause);
  }
  return true;
}

class DirectDelivery : public Delivery {
 public:
  DirectDelivery(const Settings* settings, Communicator ranks) : ranks_(std::move(ranks)) {
    if (settings == nullptr) return;
    settings_ = *settings;
    run_and_share_error(*ranks_, [&] {
      if (!ranks_->is_root()) return;
      if (!settings->output.empty()) remove_abandoned_run_folders(folder_of(settings->output));
      std::vector inputs{settings->golden};
      if (const std::string& rules = settings->flags.options.rules_file; !rules.empty())
        inputs.push_back(rules);
      if (settings->verifying) reports_.emplace(settings->flags.reports, inputs);
    });
  }

  void on_entry(ArrayReport entry) override {
    if (entry.verdict != Verdict::Same && divergence_.empty()) divergence_ = divergence_text(entry);
    if (reports_) reports_->add(entry);
  }

  void on_step_end() override { print_divergence(); }

  // Among several ranks, which failure is the first is known only at the end of the step.
  void on_early_failure(const EarlyFailure& failure) override {
    if (ranks_->size() > 1) return;
    divergence_ = divergence_text(failure.entry);
    print_divergence();
  }

  void deliver(const Outcome& outcome, std::unique_ptr<NewFile> output) override {
    if (output && outcome.report.errors.empty()) {
      output_ = std::move(output);
      written_ = outcome.written_text(settings_.value().verifying, settings_->output);
    }
    if (!reports_) return write_diagnostics(std::cerr, outcome.report, {}, /*with_entries=*/false);
    reports_->finish(outcome.report, std::cerr);
    std::cout.flush();
  }

  // MPI is gone by the time that ranks exit, so they leave their statuses in a folder.
  void after_delivery() override {
    if (ranks_->size() == 1) return;
    exits_path_ = from_root(
        *ranks_, [&] { return output_ ? exits_.emplace(folder_of(output_->partial_path())).path() : ""; });
  }

  [[nodiscard]] bool holds_output() const override { return output_ != nullptr; }

  int on_exit(const ProcessExit& exit) override {
    const int status = exit.status.value_or(0) != 0 ? *exit.status : exit.verdict;
    if (output_) {
      publish_or_drop(exit);
    } else if (!exits_path_.empty()) {
      post_exit_status(exits_path_, ranks_->rank(), exit.status.value_or(static_cast<int>(Verdict::Error)));
      // A launcher kills rank 0 as soon as another rank exits with a failure.
      if (status != 0 && exit.is_expected(exit.status.value_or(0)))
        wait_until([&] { return stamp_of(exits_path_).empty(); });
    }
    return status;
  }

 private:
  static std::string folder_of(const std::string& path) { return std::filesystem::path(path).parent_path(); }

  void print_divergence() {
    if (divergence_.empty() || !reports_ || settings_.value().flags.reports.quiet) return;
    if (!std::exchange(printed_divergence_, true)) std::cerr << "first divergence: " + divergence_ + '\n';
  }

  /// Throws unless every other rank exits as expected.
  void await_other_ranks(const ProcessExit& exit) const {
    const bool all_exited = wait_until([&] {
      const std::map<unsigned, int> statuses = exit_statuses(exits_path_);
      for (const auto& [rank, status] : statuses) {
        if (!exit.is_expected(status)) fail("rank {} exited with status {}", rank, status);
      }
      return statuses.size() + 1 == ranks_->size();
    });
    if (!all_exited) fail("some rank had not exited {} s after rank 0", kLongestWait.count());
  }

  void publish_or_drop(const ProcessExit& exit) {
    const Settings& settings = settings_.value();
    std::unique_ptr<NewFile> output = std::move(output_);
    try {
      if (!exit.status || !exit.is_expected(*exit.status) || exit.verdict == static_cast<int>(Verdict::Error))
        fail("the program failed");
      if (exits_) await_other_ranks(exit);
      if (output->is_contested()) fail("another process writes it too; ranks must call use_communicator");
      check_replaceable(settings.output, settings.flags.fingerprint && !settings.verifying);
      // From here on, nothing may change the status.
      std::signal(SIGPIPE, SIG_IGN);
      output->publish(/*sync=*/true);
    } catch (const Error& error) {
      output.reset();
      exits_.reset();
      fail("{}, so {} was not {}", error.what(), settings.output, settings.verifying ? "kept" : "recorded");
    }
    output.reset();
    if (!settings.verifying || !settings.flags.reports.quiet) tell(written_);
    exits_.reset();
  }

  Communicator ranks_;
  std::optional<Settings> settings_;
  /// The rest is for rank 0, but for `exits_path_`.
  std::optional<ReportFiles> reports_;
  std::string divergence_;
  bool printed_divergence_ = false;
  std::unique_ptr<NewFile> output_;
  std::string written_;
  std::optional<RunFolder> exits_;
  std::string exits_path_;
};

}  // namespace

void tell(const std::string& message) { std::cerr << "assay: " + short_message(message) + '\n'; }

std::unique_ptr<Delivery> direct_delivery(const Settings* settings, const Communicator& ranks) {
  return std::make_unique<DirectDelivery>(settings, ranks);
}

void remove_earlier_results(const Environment& environment) noexcept try {
  const std::vector<std::string> words = words_of_options(environment.options, /*strict=*/false);
  ReportFiles::clear_earlier(reports_named_in(words));
  if (!environment.golden.empty() && std::find(words.begin(), words.end(), "--keep") != words.end())
    remove_candidate(candidate_path(environment.golden));
} catch (const std::exception&) {
  // The run meets the same trouble as it starts, and reports it then.
}

}  // namespace assay::capture
