#include "terminal.hpp"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <iostream>

#include "core/launcher.hpp"
#include "core/text.hpp"
#include "report/error_map.hpp"

namespace assay::cli {
namespace {

using namespace std::chrono_literals;

constexpr std::string_view kEraseLine = "\r\x1b[K";
constexpr std::size_t kBarWidth = 20;

/// A launcher gives its ranks a terminal even when its own output goes to a log.
bool is_terminal(int descriptor) {
  return isatty(descriptor) != 0 && launcher_rank_variable() == nullptr &&
         environment_variable("TERM") != "dumb";
}

std::size_t terminal_width() {
  winsize size{};
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

bool wants_colour(int descriptor) {
  return is_terminal(descriptor) && environment_variable("NO_COLOR").empty();
}

bool wants_maps(const DiffOptions& options) { return options.explain && is_terminal(STDOUT_FILENO); }

}  // namespace

unsigned pictures_wanted(const DiffOptions& options, const ReportChoice& reports) {
  const bool silent =
      reports.quiet || std::any_of(reports.targets.begin(), reports.targets.end(),
                                   [](const ReportTarget& target) { return target.path == "-"; });
  return std::max(options.pictures, !silent && wants_maps(options) ? kMapsInText : 0);
}

std::uint64_t max_heat_map_cells(const DiffOptions& options) {
  const bool for_a_page = options.pictures > 0;
  return for_a_page ? UINT64_MAX : kMostElementsForMap;
}

TerminalStyle terminal_style(const DiffOptions& options) {
  return {wants_colour(STDOUT_FILENO), wants_colour(STDERR_FILENO), wants_maps(options)};
}

ProgressBar::ProgressBar(bool wanted)
    : enabled_(wanted && is_terminal(STDERR_FILENO)), next_draw_(std::chrono::steady_clock::now() + 250ms) {}

ProgressBar::~ProgressBar() {
  if (drawn_) std::cerr << kEraseLine;
}

void ProgressBar::show(const Progress& progress) {
  if (!enabled_ || std::chrono::steady_clock::now() < next_draw_) return;
  next_draw_ = std::chrono::steady_clock::now() + 100ms;
  drawn_ = true;
  const std::string filled(static_cast<std::size_t>(progress.fraction * kBarWidth), '#');
  const std::string line =
      fmt::format("[{:<{}}] {:3.0f}%  {} done  {}", filled, kBarWidth, 100 * progress.fraction,
                  counted(progress.arrays_done, "array"), progress.name);
  std::cerr << fmt::format("{}{}", kEraseLine,
                           printable(line, std::max<std::size_t>(terminal_width(), 8) - 4));
}

}  // namespace assay::cli
