#include "process/journal.hpp"

#include <unistd.h>

#include <assay/version.hpp>
#include <cstdio>
#include <filesystem>

#include "core/fail.hpp"
#include "core/text.hpp"
#include "engine/report_wire.hpp"
#include "process/run_folder.hpp"

namespace assay::capture {

ASSAY_SEND_MEMBERS(Outcome, report, told_program, arrays_written, bytes_written)
ASSAY_SEND_MEMBERS(EarlyFailure, order, entry)
ASSAY_SEND_MEMBERS(JournalHeader, ranks, host, process)

namespace {

/// Entries are written in batches of at most so many, each after its size in bytes.
constexpr std::size_t kBatchEntries = 256;

/// The file takes its name only once it is whole.
void post(const std::string& folder, const std::string& name, std::string_view content) {
  const std::string partial = fmt::format("{}/.{}", folder, name);
  const std::shared_ptr<File> file = File::open_to_write(partial, folder, /*create=*/true);
  file->write(0, std::as_bytes(std::span(content)));
  file->flush(/*to_disk=*/false);
  if (std::rename(partial.c_str(), fmt::format("{}/{}", folder, name).c_str()) != 0) fail_with_errno(folder);
}

std::string content_of(const std::string& path) { return File::open(path)->read_text(0, SIZE_MAX); }

/// The paths in a folder whose names start so, in order.
std::vector<std::string> paths_in(const std::string& folder, std::string_view start) {
  std::vector<std::string> paths;
  std::error_code error;
  for (const auto& entry : std::filesystem::directory_iterator(folder, error)) {
    if (entry.path().filename().string().starts_with(start)) paths.push_back(entry.path());
  }
  if (error) fail_in(folder, "{}", error.message());
  std::sort(paths.begin(), paths.end(), natural_less);
  return paths;
}

}  // namespace

void write_command_settings(const std::string& run_folder, const Environment& settings) {
  post(run_folder, "settings", version() + '\n' + settings.bytes());
}

Environment read_command_settings(const std::string& run_folder) {
  std::string bytes = content_of(run_folder + "/settings");
  const std::string release = bytes.substr(0, bytes.find('\n'));
  if (release != version()) {
    fail("the program uses Assay {}, and the command is {}; use the same release, or set ASSAY_MODE by hand",
         version(), printable(release, 40));
  }
  return Environment::from_bytes(std::move(bytes.erase(0, release.size() + 1)));
}

bool post_error(const std::string& run_folder, const std::string& cause) try {
  post(run_folder, fmt::format("error.{}.{}", host_name(), getpid()), cause);
  return true;
} catch (const Error&) {
  return false;
}

std::vector<std::string> posted_errors(const std::string& run_folder) {
  std::vector<std::string> errors;
  for (const std::string& path : paths_in(run_folder, "error.")) errors.push_back(content_of(path));
  // Release 0.4 leaves a file with a random name, and nothing else does.
  for (const std::string& path : paths_in(run_folder, "")) {
    const std::string name = std::filesystem::path(path).filename();
    if (name.size() == 6 && name.find('.') == std::string::npos) {
      errors.push_back(fmt::format(
          "the program uses an earlier Assay than {}; use the same release, or set ASSAY_MODE by hand",
          version()));
    }
  }
  return errors;
}

JournalWriter::JournalWriter(const std::string& run_folder, unsigned ranks)
    : path_(run_folder + "/journal.XXXXXX") {
  if (mkdtemp(path_.data()) == nullptr) fail_with_errno(run_folder);
  entries_ = File::open_to_write(path_ + "/entries", run_folder, /*create=*/true);
  post(path_, "header", serialized(JournalHeader{ranks, host_name(), getpid()}));
}

void JournalWriter::add(ArrayReport entry) {
  waiting_.push_back(std::move(entry));
  if (waiting_.size() == kBatchEntries) flush();
}

void JournalWriter::flush() {
  if (waiting_.empty()) return;
  const std::string batch = serialized(serialized(waiting_));
  waiting_.clear();
  entries_->write(size_bytes_, std::as_bytes(std::span(batch)));
  size_bytes_ += batch.size();
}

void JournalWriter::finish(const Outcome& outcome) {
  flush();
  entries_->flush(/*to_disk=*/false);
  entries_.reset();
  post(path_, "outcome", serialized(std::pair(outcome, size_bytes_)));
}

void post_early_failure(const std::string& journal, unsigned rank, const EarlyFailure& failure) {
  post(journal, fmt::format("failure.{}", rank), serialized(failure));
}

void post_exit_status(const std::string& journal, unsigned rank, int status) {
  post(journal, fmt::format("exit.{}", rank), serialized(std::pair(rank, status)));
}

std::map<unsigned, int> exit_statuses(const std::string& journal) {
  std::map<unsigned, int> statuses;
  for (const std::string& path : paths_in(journal, "exit."))
    statuses.insert(deserialized<std::pair<unsigned, int>>(content_of(path)));
  return statuses;
}

void Journal::for_each_entry(const std::function<void(const ArrayReport&)>& visit) const {
  if (identity_of(path + "/entries").empty()) return;
  const std::shared_ptr<File> file = File::open(path + "/entries");
  std::uint64_t size_bytes = 0;
  for (std::uint64_t offset = 0; file->size() - offset >= sizeof size_bytes; offset += size_bytes) {
    file->read(offset, std::as_writable_bytes(std::span(&size_bytes, 1)));
    offset += sizeof size_bytes;
    if (size_bytes == 0 || size_bytes > file->size() - offset) return;
    for (const ArrayReport& entry :
         deserialized<std::vector<ArrayReport>>(file->read_text(offset, size_bytes)))
      visit(entry);
  }
}

std::vector<Journal> read_journals(const std::string& run_folder) {
  std::vector<Journal> journals;
  for (const std::string& path : paths_in(run_folder, "journal.")) {
    Journal& journal = journals.emplace_back();
    journal.path = path;
    journal.exit_statuses = exit_statuses(path);
    for (const std::string& file : paths_in(path, "header"))
      journal.header = deserialized<JournalHeader>(content_of(file));
    for (const std::string& file : paths_in(path, "outcome")) {
      auto [outcome, size_bytes] = deserialized<std::pair<Outcome, std::uint64_t>>(content_of(file));
      if (File::open(path + "/entries")->size() != size_bytes)
        fail_in(run_folder, "has lost some of the program's results");
      journal.outcome = std::move(outcome);
    }
    for (const std::string& file : paths_in(path, "failure.")) {
      auto failure = deserialized<EarlyFailure>(content_of(file));
      if (!journal.early_failure || failure.precedes(*journal.early_failure))
        journal.early_failure = std::move(failure);
    }
  }
  return journals;
}

}  // namespace assay::capture
