#pragma once

#include <assay/report.hpp>
#include <string>
#include <vector>

namespace assay {

/// A report that was asked for. The path "-" is standard output.
struct ReportTarget {
  std::string flag;
  std::string path;
  void (*write)(std::ostream&, const Report&);
};

/// Throws if the target is one of these files, or lies in one of these folders.
void refuse_inputs(const ReportTarget& target, const std::vector<std::string>& inputs);

struct ReportChoice {
  std::vector<ReportTarget> targets;
  bool quiet = false;
  bool verbose = false;
};

/// Writes the reports that were asked for, and never over an input.
class ReportFiles {
 public:
  /// Throws, before any work is done, if a target is an input, lies in one, or cannot be written.
  /// Empties earlier reports, so that a killed run cannot leave a stale pass.
  ReportFiles(ReportChoice choice, const std::vector<std::string>& inputs);

  [[nodiscard]] bool uses_standard_output() const;
  /// Warnings and errors go to standard error, and the rest of the text to `out`.
  void write(const Report& report, std::ostream& out, bool colour_out = false, bool colour_errors = false,
             bool maps = false) const;

 private:
  std::vector<ReportTarget> targets_;
  bool quiet_;
  bool verbose_;
};

}  // namespace assay
