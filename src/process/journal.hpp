#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/file.hpp"
#include "process/outcome.hpp"
#include "process/settings.hpp"

// What passes through a run folder between the `assay` command and the programs that it starts. The command
// leaves its settings there. Each program, which is one process or the ranks of a communicator, keeps a
// journal: a subfolder with its entries so far, its outcome, and each rank's exit status. Every file appears
// whole or not at all, so whatever is missing shows how far the program came.

namespace assay::capture {

void write_command_settings(const std::string& run_folder, const Environment& settings);
/// Throws if the folder is out of reach, or the command is of another release.
[[nodiscard]] Environment read_command_settings(const std::string& run_folder);

/// Fails the run, from any process. Returns false if the run folder cannot be written.
bool post_error(const std::string& run_folder, const std::string& cause);
[[nodiscard]] std::vector<std::string> posted_errors(const std::string& run_folder);

/// Who keeps a journal.
struct JournalHeader {
  unsigned ranks = 1;
  /// Of rank 0.
  std::string host;
  int process = 0;
};

/// Rank 0's end of a journal.
class JournalWriter {
 public:
  JournalWriter(const std::string& run_folder, unsigned ranks);

  [[nodiscard]] const std::string& path() const { return path_; }

  void add(ArrayReport entry);
  /// From here on, the entries outlive the process.
  void flush();
  void finish(const Outcome& outcome);

 private:
  std::string path_;
  std::shared_ptr<File> entries_;
  std::uint64_t size_bytes_ = 0;
  std::vector<ArrayReport> waiting_;
};

/// These two are for any rank. `journal` is the writer's path.
void post_early_failure(const std::string& journal, unsigned rank, const EarlyFailure& failure);
void post_exit_status(const std::string& journal, unsigned rank, int status);
/// By rank. One that crashed, or left by `_exit`, has none.
[[nodiscard]] std::map<unsigned, int> exit_statuses(const std::string& journal);

/// The command's end of a journal.
struct Journal {
  std::string path;
  JournalHeader header;
  /// Unset if the program ended before its checks were finished.
  std::optional<Outcome> outcome;
  std::map<unsigned, int> exit_statuses;
  /// The earliest of all ranks.
  std::optional<EarlyFailure> early_failure;

  /// A step that was cut off as it was being written is left out.
  void for_each_entry(const std::function<void(const ArrayReport&)>& visit) const;
};

[[nodiscard]] std::vector<Journal> read_journals(const std::string& run_folder);

}  // namespace assay::capture
