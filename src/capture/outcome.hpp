#pragma once

#include <assay/report.hpp>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/file.hpp"

namespace assay::capture {

/// How a run ended.
struct Outcome {
  /// Of a recording, it has only errors and warnings.
  Report report;
  /// Whether the program was told the verdict, and so may exit with it.
  bool told_program = false;
  std::uint64_t arrays_written = 0;
  std::uint64_t bytes_written = 0;

  /// Such as "recorded 12 arrays (1.5 MiB) in run.h5".
  [[nodiscard]] std::string written_text(bool verifying, const std::string& path) const;
};

/// Carries an outcome to the `assay` that started the program. The file is empty until then, which shows
/// that a run began and never ended.
class OutcomeFile {
 public:
  explicit OutcomeFile(const std::string& folder);

  void write(const Outcome& outcome) const;

 private:
  std::shared_ptr<File> file_;
};

/// One for each run that began, and unset for those that never ended.
[[nodiscard]] std::vector<std::optional<Outcome>> read_outcomes(const std::string& folder);

}  // namespace assay::capture
