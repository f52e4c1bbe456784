#include "report/renderer.hpp"

#include "report/text.hpp"

namespace assay {
namespace {

template <class Factory>
void render(std::ostream& out, const Report& report, Factory make_renderer) {
  ReportSummary summary;
  const std::unique_ptr<Renderer> renderer = make_renderer(summary);
  for (const ArrayReport& entry : report.arrays) {
    summary.add(entry);
    renderer->add(entry);
  }
  renderer->finish(out, report);
}

}  // namespace

void ReportSummary::add(const ArrayReport& entry) {
  totals_.add(entry);
  scopes_.add(entry);
  if (entry.verdict != Verdict::Same && !first_failure_) first_failure_ = entry;
}

const ArrayReport* ReportSummary::first_divergence() const {
  return first_failure_ && first_failure_->origin ? &*first_failure_ : nullptr;
}

void write_text(std::ostream& out, const Report& report, const TextStyle& style) {
  write_diagnostics(out, report, style, /*with_entries=*/false);
  render(out, report, [&](const ReportSummary& summary) { return text_renderer(summary, style); });
}

void write_json(std::ostream& out, const Report& report) { render(out, report, json_renderer); }

void write_junit(std::ostream& out, const Report& report) { render(out, report, junit_renderer); }

void write_html(std::ostream& out, const Report& report) { render(out, report, html_renderer); }

std::ostream& operator<<(std::ostream& out, const Report& report) {
  write_text(out, report);
  return out;
}

}  // namespace assay
