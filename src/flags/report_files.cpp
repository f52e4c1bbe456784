#include "flags/report_files.hpp"

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <iostream>

#include "core/fail.hpp"
#include "core/file.hpp"
#include "formats/open.hpp"
#include "report/html.hpp"
#include "report/text.hpp"

namespace assay {
namespace {

namespace fs = std::filesystem;

fs::path resolved(const std::string& path) {
  std::error_code ignored;
  return fs::weakly_canonical(fs::absolute(path, ignored), ignored);
}

bool same_file(const std::string& first, const std::string& second) {
  const std::string identity = identity_of(first);
  return identity.empty() ? resolved(first) == resolved(second) : identity == identity_of(second);
}

bool lies_in(const std::string& path, const std::string& folder) {
  const std::string identity = identity_of(folder);
  for (fs::path above = resolved(path); !identity.empty() && above.has_relative_path();) {
    above = above.parent_path();
    if (identity_of(above) == identity) return true;
  }
  return false;
}

bool is_earlier_report(const std::string& path) {
  if (std::error_code ignored; !fs::is_regular_file(path, ignored)) return false;
  const std::string start = File::open(path)->read_text(0, 100);
  return start.starts_with("{\"schema\":") || start.starts_with(kPageStart) ||
         start.find("<testsuites name=\"assay\"") != std::string::npos;
}

}  // namespace

void refuse_inputs(const ReportTarget& target, const std::vector<std::string>& inputs) {
  for (const std::string& input : inputs) {
    if (same_file(target.path, input)) fail("{} {} would overwrite an input", target.flag, target.path);
    if (lies_in(target.path, input))
      fail("{} {} is inside the input folder {}", target.flag, target.path, input);
  }
}

ReportFiles::ReportFiles(ReportChoice choice, const std::vector<std::string>& inputs,
                         const TerminalStyle& style)
    : targets_(std::move(choice.targets)),
      is_silent_(choice.quiet || uses_standard_output()),
      error_style_{style.colour_errors, choice.verbose} {
  for (auto target = targets_.begin(); target != targets_.end(); ++target) {
    for (auto earlier = targets_.begin(); earlier != target; ++earlier) {
      if (same_file(earlier->path, target->path) && target->path != "/dev/null") {
        fail("{} and {} cannot both go to {}", earlier->flag, target->flag, target->path);
      }
    }
    if (target->path == "-") continue;
    refuse_inputs(*target, inputs);
    if (holds_arrays(target->path))
      fail("{} {} would overwrite a file of arrays", target->flag, target->path);
  }
  for (const ReportTarget& target : targets_) {
    // Opening a pipe and closing it again would end its reader.
    if (std::error_code ignored; target.path == "-" || fs::is_fifo(target.path, ignored)) continue;
    if (!std::ofstream(target.path, is_earlier_report(target.path) ? std::ios::trunc : std::ios::app))
      fail_with_errno(target.path);
  }
  text_ = is_silent_ ? unreadable_entries_renderer(error_style_)
                     : text_renderer(*summary_, {style.colour_out, choice.verbose, style.maps});
  for (const ReportTarget& target : targets_) renderers_.push_back(target.make_renderer(*summary_));
}

bool ReportFiles::uses_standard_output() const {
  return std::any_of(targets_.begin(), targets_.end(),
                     [](const ReportTarget& target) { return target.path == "-"; });
}

void ReportFiles::clear_earlier(const ReportChoice& choice) noexcept {
  for (const ReportTarget& target : choice.targets) {
    try {
      if (std::error_code ignored; target.path != "-" && is_earlier_report(target.path))
        fs::resize_file(target.path, 0, ignored);
    } catch (const std::exception&) {
      // The constructor reports a target that cannot be read.
      continue;
    }
  }
}

void ReportFiles::add(const ArrayReport& entry) {
  summary_->add(entry);
  text_->add(entry);
  for (const std::unique_ptr<Renderer>& renderer : renderers_) renderer->add(entry);
}

void ReportFiles::write(const Report& report, std::ostream& out) {
  for (const ArrayReport& entry : report.arrays) add(entry);
  finish(report, out);
}

void ReportFiles::finish(const Report& rest, std::ostream& out) {
  write_diagnostics(std::cerr, rest, error_style_, /*with_entries=*/false);
  text_->finish(is_silent_ ? std::cerr : out, rest);
  for (std::size_t i = 0; i < targets_.size(); ++i) {
    const ReportTarget& target = targets_[i];
    if (target.path == "-") {
      renderers_[i]->finish(std::cout, rest);
      continue;
    }
    refuse_inputs(target, rest.linked_files);
    std::ofstream file(target.path);
    renderers_[i]->finish(file, rest);
    file.close();
    if (!file) fail_with_errno(target.path);
  }
}

}  // namespace assay
