#pragma once

#include <assay/report.hpp>
#include <string>
#include <vector>

namespace assay::cli {

/// A report that was asked for. The path "-" is standard output.
struct ReportTarget {
  std::string flag;
  std::string path;
  void (*write)(std::ostream&, const Report&);
};

/// Writes reports to files, and never over an input.
class ReportFiles {
 public:
  /// Throws, before any work is done, if a target is an input, lies in one, or cannot be written.
  /// Empties earlier reports, so that a killed run cannot leave a stale pass.
  ReportFiles(std::vector<ReportTarget> targets, const std::vector<std::string>& inputs);

  [[nodiscard]] bool uses_standard_output() const;
  void write(const Report& report) const;

 private:
  std::vector<ReportTarget> targets_;
};

}  // namespace assay::cli
