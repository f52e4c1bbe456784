#pragma once

#include <memory>
#include <string>

#include "process/outcome.hpp"
#include "process/settings.hpp"
#include "store/new_file.hpp"

// Where a program's results go. Under the `assay` command the program only reports, and the command decides
// what the run meant. With the variables alone, the program writes the reports and names the golden itself.

namespace assay::capture {

/// One line on standard error.
void tell(const std::string& message);

/// How a process ends.
struct ProcessExit {
  /// The program's own status. Unset if it is not known, as under `quick_exit`.
  std::optional<int> status;
  /// The run's: 0, 1 or 2.
  int verdict = 0;
  /// Whether the program was told the verdict, and so may exit with it.
  bool told_program = false;

  /// Whether a rank that exits with `given` has not failed by itself.
  [[nodiscard]] bool is_expected(int given) const { return given == 0 || (told_program && given == verdict); }
};

/// Every rank has one.
class Delivery : public RunListener {
 public:
  /// For rank 0. `output` is the run's golden or candidate, or null.
  virtual void deliver(const Outcome& outcome, std::unique_ptr<NewFile> output) = 0;
  /// Collective, after `deliver`.
  virtual void after_delivery() {}
  /// Whether a file still waits for the program to succeed.
  [[nodiscard]] virtual bool holds_output() const { return false; }
  /// The last call. Returns the status for the process to exit with.
  [[nodiscard]] virtual int on_exit(const ProcessExit& exit) = 0;
};

/// Collective, and throws on all ranks unless each can reach the folder.
[[nodiscard]] std::unique_ptr<Delivery> delivery_to_command(const std::string& run_folder,
                                                            const Communicator& ranks);

/// Collective, and throws on all ranks if a report cannot be written. Null settings are those that could not
/// be read, so that only an error is left to deliver.
[[nodiscard]] std::unique_ptr<Delivery> direct_delivery(const Settings* settings, const Communicator& ranks);

/// For a program that has just been loaded with the variables alone: removes the reports and the candidate of
/// an earlier run, which a crash before the first check would leave to be taken for this one's.
void remove_earlier_results(const Environment& environment) noexcept;

}  // namespace assay::capture
