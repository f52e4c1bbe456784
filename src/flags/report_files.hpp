#pragma once

#include <assay/report.hpp>
#include <memory>
#include <string>
#include <vector>

#include "report/renderer.hpp"

// The reports that the flags ask for: the text on the terminal, and any JSON, JUnit and HTML files.
namespace assay {

/// A report that was asked for. The path "-" is standard output.
struct ReportTarget {
  std::string flag;
  std::string path;
  RendererFactory make_renderer;
};

/// Throws if the target is one of these files, or lies in one of these folders.
void refuse_inputs(const ReportTarget& target, const std::vector<std::string>& inputs);

struct ReportChoice {
  std::vector<ReportTarget> targets;
  bool quiet = false;
  bool verbose = false;
};

/// What the terminal can show of the text report.
struct TerminalStyle {
  bool colour_out = false;
  bool colour_errors = false;
  bool maps = false;
};

/// Writes the reports that were asked for, and never over an input. It takes the entries one at a time, and
/// writes nothing to a target before `finish`, so a run that is killed leaves no report.
class ReportFiles {
 public:
  /// Throws, before any work is done, if a target is an input, lies in one, or cannot be written.
  /// Empties earlier reports, so that a killed run cannot leave a stale pass.
  ReportFiles(ReportChoice choice, const std::vector<std::string>& inputs, const TerminalStyle& style = {});

  /// Empties each target that holds an earlier report by Assay. It creates and changes nothing else.
  static void clear_earlier(const ReportChoice& choice) noexcept;

  [[nodiscard]] bool uses_standard_output() const;

  /// Takes the next entry.
  void add(const ArrayReport& entry);
  /// Writes every report, once. `rest` has the final verdict and all else but the entries, and its `arrays`
  /// are not read. Warnings and errors go to standard error, and the rest of the text to `out`.
  void finish(const Report& rest, std::ostream& out);
  /// Adds the report's entries, and finishes.
  void write(const Report& report, std::ostream& out);

  /// For `Report::scopes`, from the entries so far.
  [[nodiscard]] std::vector<ScopeReport> scopes() const { return summary_->scopes().reports(); }

 private:
  std::vector<ReportTarget> targets_;
  /// Whether the text is left out, all but its warnings and errors.
  bool is_silent_;
  TextStyle error_style_;
  /// The renderers refer to it, so it stays in place when this object moves.
  std::unique_ptr<ReportSummary> summary_ = std::make_unique<ReportSummary>();
  std::unique_ptr<Renderer> text_;
  /// One for each target.
  std::vector<std::unique_ptr<Renderer>> renderers_;
};

}  // namespace assay
