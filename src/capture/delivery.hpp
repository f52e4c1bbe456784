#pragma once

#include <memory>
#include <optional>
#include <string>

#include "capture/outcome.hpp"
#include "capture/settings.hpp"
#include "flags/report_files.hpp"
#include "store/new_file.hpp"

namespace assay::capture {

/// One line on standard error.
void tell(const std::string& message);

/// Where the results of a run go, on rank 0: to the `assay` that started the program, or else to the reports
/// and the golden themselves.
class Delivery {
 public:
  /// Comes before the settings are read, so that an error in them is delivered too.
  void send_to_supervisor(const std::string& run_folder) { outcome_file_.emplace(run_folder); }
  /// Throws if a report cannot be written.
  void prepare(const Settings& settings);

  /// Holds the run's golden or candidate, which may be null, until it is known to deserve its name.
  void hold(std::unique_ptr<NewFile> output) { output_ = std::move(output); }
  [[nodiscard]] bool holds_output() const { return output_ != nullptr; }

  void deliver(const Outcome& outcome);
  /// As the program ends: publishes what is still held, or drops it.
  void release(bool program_succeeded);

 private:
  void publish();

  bool verifying_ = false;
  bool quiet_ = false;
  std::string output_path_;
  std::optional<OutcomeFile> outcome_file_;
  std::optional<ReportFiles> reports_;
  std::unique_ptr<NewFile> output_;
  std::string written_;
};

}  // namespace assay::capture
