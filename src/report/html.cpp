#include "report/html.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <assay/report.hpp>
#include <ostream>
#include <sstream>

#include "core/embed.hpp"
#include "core/text.hpp"
#include "report/html_data.hpp"
#include "report/run.hpp"
#include "report/scope_wording.hpp"
#include "report/wording.hpp"

// NOLINTBEGIN(modernize-avoid-c-arrays)
ASSAY_EMBED(assay_page_style, ASSAY_PAGE_DIR "/page.css");
ASSAY_EMBED(assay_page_dom, ASSAY_PAGE_DIR "/dom.js");
ASSAY_EMBED(assay_page_colours, ASSAY_PAGE_DIR "/colours.js");
ASSAY_EMBED(assay_page_plots, ASSAY_PAGE_DIR "/plots.js");
ASSAY_EMBED(assay_page_positions, ASSAY_PAGE_DIR "/positions.js");
ASSAY_EMBED(assay_page_raster, ASSAY_PAGE_DIR "/raster.js");
ASSAY_EMBED(assay_page_maps, ASSAY_PAGE_DIR "/maps.js");
ASSAY_EMBED(assay_page_views, ASSAY_PAGE_DIR "/views.js");
ASSAY_EMBED(assay_page_charts, ASSAY_PAGE_DIR "/charts.js");
ASSAY_EMBED(assay_page_failure, ASSAY_PAGE_DIR "/failure.js");
ASSAY_EMBED(assay_page_table, ASSAY_PAGE_DIR "/table.js");
ASSAY_EMBED(assay_page_grid, ASSAY_PAGE_DIR "/grid.js");
ASSAY_EMBED(assay_page_main, ASSAY_PAGE_DIR "/page.js");
// NOLINTEND(modernize-avoid-c-arrays)

namespace assay {
namespace {

constexpr std::size_t kListedMessages = 20;

constexpr std::string_view kHead = R"(<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'; base-uri 'none'; form-action 'none'">
<meta name="viewport" content="width=device-width, initial-scale=1">
)";

/// For the content of an element, and not for an attribute.
std::string escaped(std::string_view text) {
  std::string safe;
  for (const char character : text) {
    safe += character == '<'   ? "&lt;"
            : character == '>' ? "&gt;"
            : character == '&' ? "&amp;"
                               : std::string(1, character);
  }
  return safe;
}

void write_messages(std::ostream& out, const std::vector<std::string>& messages, std::string_view kind) {
  const auto write = [&](const std::string& text) {
    out << fmt::format("<p class=\"message {0}\"><b>{0}</b> {1}</p>\n", kind, escaped(text));
  };
  for (std::size_t i = 0; i < std::min(messages.size(), kListedMessages); ++i)
    write(short_message(messages[i]));
  if (messages.size() > kListedMessages)
    write("and " + with_commas(messages.size() - kListedMessages) + " more");
}

void write_header(std::ostream& out, const Report& report, const ReportSummary& summary,
                  std::string_view verdict) {
  out << fmt::format("<header class=\"{}\">\n<h1>{}</h1>\n", name_of(report.verdict), verdict);
  if (summary.totals().entries() > 0 || report.errors.empty())
    out << "<p id=\"closing\">" << escaped(summary.totals().closing_line(report)) << "</p>\n";
  const auto write_fact = [&](std::string_view term, std::string_view text) {
    if (!text.empty()) out << fmt::format("<dt>{}</dt><dd>{}</dd>\n", term, escaped(short_message(text)));
  };
  out << "<dl>\n";
  write_fact("reference", report.reference + (report.provenance.empty() ? "" : ", " + report.provenance));
  write_fact("candidate", report.candidate);
  if (const ArrayReport* first = summary.first_divergence())
    write_fact("first divergence", divergence_text(*first));
  write_fact("kernels", faulty_kernels_text(summary.scopes(), report.mode));
  out << "</dl>\n";
  write_messages(out, report.errors, "error");
  write_messages(out, report.warnings, "warning");
  out << "</header>\n";
}

class HtmlRenderer final : public Renderer {
 public:
  explicit HtmlRenderer(const ReportSummary& summary)
      : summary_(summary), text_(text_renderer(summary, {.maps = true})), data_(summary) {}

  void add(const ArrayReport& entry) override {
    text_->add(entry);
    data_.add(entry);
  }

  void finish(std::ostream& out, const Report& report) override;

 private:
  const ReportSummary& summary_;
  std::unique_ptr<Renderer> text_;
  page::PageData data_;
};

void HtmlRenderer::finish(std::ostream& out, const Report& report) {
  const char* verdict =
      std::array{"Same", "Different", "Could not compare"}.at(static_cast<std::size_t>(report.verdict));
  out << kPageStart << kHead << "<title>" << verdict << ": " << escaped(short_name(report.candidate))
      << "</title>\n<style>\n"
      << assay_page_style << "</style>\n</head>\n<body>\n";
  write_header(out, report, summary_, verdict);

  // Some CI servers forbid scripts in their artefacts. The script replaces this.
  std::ostringstream text;
  text_->finish(text, report);
  out << "<main>\n<p>The table and the pictures need JavaScript. If a server forbids it, save this page and "
         "open "
         "the file.</p>\n<pre>"
      << escaped(text.str()) << "</pre>\n</main>\n<script type=\"application/json\" id=\"data\">\n";
  data_.write(out, report);
  out << "\n</script>\n<script>\n\"use strict\";\n";
  for (const char* part : {assay_page_dom, assay_page_colours, assay_page_plots, assay_page_positions,
                           assay_page_raster, assay_page_maps, assay_page_views, assay_page_charts,
                           assay_page_failure, assay_page_table, assay_page_grid, assay_page_main})
    out << part;
  out << "</script>\n</body>\n</html>\n";
}

}  // namespace

std::unique_ptr<Renderer> html_renderer(const ReportSummary& summary) {
  return std::make_unique<HtmlRenderer>(summary);
}

}  // namespace assay
