#include "capture/outcome.hpp"

#include <fcntl.h>

#include <assay/version.hpp>
#include <filesystem>

#include "core/fail.hpp"
#include "core/text.hpp"
#include "diff/report_wire.hpp"

namespace assay::capture {

ASSAY_SEND_MEMBERS(Outcome, report, told_program, arrays_written, bytes_written)

std::string Outcome::written_text(bool verifying, const std::string& path) const {
  return fmt::format("{} {} ({}) in {}", verifying ? "kept" : "recorded", counted(arrays_written, "array"),
                     size_text(bytes_written), printable(path));
}

OutcomeFile::OutcomeFile(const std::string& folder) {
  std::string path = folder + "/XXXXXX";
  const int descriptor = mkostemp(path.data(), O_CLOEXEC);
  if (descriptor < 0)
    fail("cannot reach {}, to tell `assay` the result; set TMPDIR to a folder that rank 0 shares with it",
         folder);
  file_ = std::make_shared<File>(descriptor, path);
}

void OutcomeFile::write(const Outcome& outcome) const {
  // The first line goes in last, so a file that has it is whole.
  const std::string first_line = version() + '\n';
  const std::string bytes = packed(outcome);
  file_->write(first_line.size(), std::as_bytes(std::span(bytes)));
  file_->write(0, std::as_bytes(std::span(first_line)));
  file_->flush(/*to_disk=*/false);
}

std::vector<std::optional<Outcome>> read_outcomes(const std::string& folder) {
  std::vector<std::optional<Outcome>> outcomes;
  for (const auto& entry : std::filesystem::directory_iterator(folder)) {
    std::string bytes = File::open(entry.path())->read_text(0, SIZE_MAX);
    std::optional<Outcome>& outcome = outcomes.emplace_back();
    if (bytes.empty() || bytes[0] == '\0') continue;
    const std::string written_by = bytes.substr(0, bytes.find('\n'));
    if (written_by != version())
      fail(
          "the program uses Assay {}, and this is {}; use the `assay` of that release, or set ASSAY_MODE by "
          "hand",
          printable(written_by, 40), version());
    outcome = unpacked<Outcome>(std::move(bytes.erase(0, written_by.size() + 1)));
  }
  return outcomes;
}

}  // namespace assay::capture
