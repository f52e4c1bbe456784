#pragma once

#include <assay/diff.hpp>
#include <chrono>

namespace assay::cli {

/// True on a terminal, unless NO_COLOR is set or TERM is "dumb".
[[nodiscard]] bool wants_colour(int descriptor);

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
