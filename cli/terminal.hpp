#pragma once

#include <assay/diff.hpp>
#include <chrono>

#include "flags/report_files.hpp"

// What the commands do differently on a terminal: colour, maps of the errors, and a progress bar.
namespace assay::cli {

/// How many failures need pictures, for a page or for maps on a terminal.
[[nodiscard]] unsigned pictures_wanted(const DiffOptions& options, const ReportChoice& reports);
/// The most elements of an array that is to get them.
[[nodiscard]] std::uint64_t max_heat_map_cells(const DiffOptions& options);

/// For text on standard output. A terminal gets maps, and colour unless NO_COLOR is set.
[[nodiscard]] TerminalStyle terminal_style(const DiffOptions& options);

/// One line on standard error, if that is a terminal and the work takes long enough to need it.
class ProgressBar {
 public:
  explicit ProgressBar(bool wanted);
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  /// Erases the line.
  ~ProgressBar();

  void show(const Progress& progress);

 private:
  bool enabled_;
  bool drawn_ = false;
  std::chrono::steady_clock::time_point next_draw_;
};

}  // namespace assay::cli
