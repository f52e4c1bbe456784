#include "capture/delivery.hpp"

#include <iostream>

#include "core/fail.hpp"
#include "report/text.hpp"
#include "report/wording.hpp"

namespace assay::capture {

void tell(const std::string& message) { std::cerr << "assay: " + short_message(message) + '\n'; }

void Delivery::prepare(const Settings& settings) {
  verifying_ = settings.verifying;
  quiet_ = settings.flags.reports.quiet;
  output_path_ = settings.output;
  if (outcome_file_) return;
  std::vector inputs{settings.golden};
  if (const std::string& rules = settings.flags.options.rules_file; !rules.empty()) inputs.push_back(rules);
  reports_.emplace(settings.flags.reports, inputs);
}

void Delivery::deliver(const Outcome& outcome) {
  if (output_) written_ = outcome.written_text(verifying_, output_path_);
  if (!outcome.report.errors.empty()) output_.reset();
  // A golden waits for the program to succeed, unless `assay` is there to see to that.
  if (output_ && (outcome_file_ || verifying_)) publish();
  if (outcome_file_) return outcome_file_->write(outcome);
  if (verifying_ && reports_) {
    reports_->write(outcome.report, std::cerr);
    std::cout.flush();
    if (!written_.empty() && !quiet_) tell(written_);
  } else {
    write_diagnostics(std::cerr, outcome.report, {}, /*with_entries=*/false);
  }
}

void Delivery::release(bool program_succeeded) {
  if (!output_) return;
  if (program_succeeded) {
    publish();
    tell(written_);
  } else {
    tell(fmt::format("error: the program failed, so {} was not recorded", output_path_));
    output_.reset();
  }
}

void Delivery::publish() {
  const std::unique_ptr<NewFile> output = std::move(output_);
  if (output->is_contested())
    fail_in(output_path_, "another process records it too; ranks must call use_communicator");
  output->publish(/*sync=*/true);
}

}  // namespace assay::capture
