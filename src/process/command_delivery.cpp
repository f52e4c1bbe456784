#include <unistd.h>

#include <cstring>

#include "core/fail.hpp"
#include "core/wire.hpp"
#include "process/delivery.hpp"
#include "process/journal.hpp"
#include "process/run_folder.hpp"

namespace assay::capture {
namespace {

class CommandDelivery : public Delivery {
 public:
  CommandDelivery(const std::string& run_folder, const Ranks& ranks) : rank_(ranks.rank()) {
    run_and_share_error(ranks, [&] {
      if (access(run_folder.c_str(), W_OK) == 0) return;
      const int code = errno;
      fail("rank {} on {} cannot report to {}: {}; choose a folder that all share, with --run-folder", rank_,
           host_name(), run_folder, std::generic_category().message(code));
    });
    journal_ = from_root(ranks, [&] { return writer_.emplace(run_folder, ranks.size()).path(); });
  }

  void on_entry(ArrayReport entry) override { writer_.value().add(std::move(entry)); }
  void on_step_end() override { writer_.value().flush(); }
  void on_early_failure(const EarlyFailure& failure) override {
    post_early_failure(journal_, rank_, failure);
  }

  // The output's name is only the one under which the command looks for it.
  void deliver(const Outcome& outcome, std::unique_ptr<NewFile> output) override {
    if (output && outcome.report.errors.empty()) output->publish(/*sync=*/false);
    output.reset();
    writer_.value().finish(outcome);
  }

  // The status stays the program's own, so that the command can tell its failures from a verdict.
  int on_exit(const ProcessExit& exit) override {
    if (exit.status) post_exit_status(journal_, rank_, *exit.status);
    return exit.status.value_or(0);
  }

 private:
  unsigned rank_;
  std::string journal_;
  std::optional<JournalWriter> writer_;
};

}  // namespace

std::unique_ptr<Delivery> delivery_to_command(const std::string& run_folder, const Communicator& ranks) {
  return std::make_unique<CommandDelivery>(run_folder, *ranks);
}

}  // namespace assay::capture
