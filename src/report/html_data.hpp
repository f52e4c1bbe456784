#pragma once

#include <assay/report.hpp>
#include <nlohmann/json_fwd.hpp>
#include <utility>
#include <vector>

#include "report/html_grid.hpp"
#include "report/html_lists.hpp"
#include "report/html_series.hpp"
#include "report/renderer.hpp"

// The JSON inside the HTML page, from which the page's script draws its tables and pictures.
namespace assay::page {

/// Keeps what fits the page, of entries that come one at a time.
class PageData {
 public:
  /// The summary must outlive it, and be given each entry first.
  explicit PageData(const ReportSummary& summary);

  void add(const ArrayReport& entry);
  /// JSON of under 9.5 MB, in ASCII and without a "<".
  void write(std::ostream& out, const Report& rest) const;

 private:
  [[nodiscard]] Priority priority_of(const ArrayReport& entry, std::uint64_t number) const;
  void write_pictures(std::ostream& out) const;

  const ReportSummary& summary_;
  BoundedList rows_;
  BoundedList details_;
  ErrorSeries series_;
  KernelGrid grid_;
  /// With their positions in the report. The comparison bounds how many there are.
  std::vector<std::pair<std::uint64_t, ArrayReport>> pictured_;
};

/// The entry must have pictures. Its overview is shrunk to `max_cells`.
[[nodiscard]] nlohmann::json pictures_json(const ArrayReport& entry, std::uint64_t max_cells);

/// Of the JSON for one cell, rounded up.
inline constexpr std::uint64_t kBytesPerCell = 6;

}  // namespace assay::page
