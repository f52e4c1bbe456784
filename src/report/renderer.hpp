#pragma once

#include <assay/report.hpp>
#include <memory>
#include <optional>

#include "report/scope_table.hpp"
#include "report/totals.hpp"

// A report is made from its entries one at a time, so that a long run need not keep them. One summary counts
// what every format needs, and each format's renderer keeps a bounded part of the rest, or spools it.
namespace assay {

/// What all formats say about the entries as a whole.
class ReportSummary {
 public:
  void add(const ArrayReport& entry);

  [[nodiscard]] const Totals& totals() const { return totals_; }
  [[nodiscard]] const ScopeTable& scopes() const { return scopes_; }
  /// The first entry that failed, if it comes from a check in a running program. Else null.
  [[nodiscard]] const ArrayReport* first_divergence() const;

 private:
  Totals totals_;
  ScopeTable scopes_;
  std::optional<ArrayReport> first_failure_;
};

/// Writes one format. It is made with a summary, which must outlive it and be given each entry first.
class Renderer {
 public:
  Renderer() = default;
  Renderer(const Renderer&) = delete;
  Renderer& operator=(const Renderer&) = delete;
  virtual ~Renderer() = default;

  virtual void add(const ArrayReport& entry) = 0;
  /// Writes the whole report, once. `rest` has all but the entries: its `arrays` and `scopes` are not read.
  virtual void finish(std::ostream& out, const Report& rest) = 0;
};

using RendererFactory = std::unique_ptr<Renderer> (*)(const ReportSummary& summary);

[[nodiscard]] std::unique_ptr<Renderer> json_renderer(const ReportSummary& summary);
[[nodiscard]] std::unique_ptr<Renderer> junit_renderer(const ReportSummary& summary);
[[nodiscard]] std::unique_ptr<Renderer> html_renderer(const ReportSummary& summary);
/// The text without the warnings and errors, which `write_diagnostics` writes.
[[nodiscard]] std::unique_ptr<Renderer> text_renderer(const ReportSummary& summary, const TextStyle& style);
/// In place of the text, for a quiet run: only the entries that could not be compared.
[[nodiscard]] std::unique_ptr<Renderer> unreadable_entries_renderer(const TextStyle& style);

}  // namespace assay
