#include "report/html_grid.hpp"

#include <nlohmann/json.hpp>
#include <ostream>

#include "report/html_lists.hpp"
#include "report/scope_wording.hpp"
#include "report/wording.hpp"

namespace assay::page {
namespace {

constexpr std::size_t kGridColumns = 240;
constexpr std::size_t kGridBytes = 300'000;
constexpr std::size_t kFailedNameBytes = 120;

/// The lowest bit says that the kernel ran, and one for each kind of failure follows.
std::uint8_t cell_bits(const ArrayReport& entry) {
  return static_cast<std::uint8_t>(
      entry.verdict == Verdict::Same ? 1 : 1 | 2 << static_cast<int>(failure_kind(entry)));
}

nlohmann::json step_json(std::optional<std::int64_t> step) {
  return step ? nlohmann::json(*step) : nlohmann::json();
}

}  // namespace

void KernelGrid::add(const ArrayReport& entry, std::size_t row) {
  const std::optional<std::int64_t> step = entry.origin ? entry.origin->step : std::nullopt;
  if (columns_.empty() || step != columns_.back().last_step) start_step(step);
  if (row >= cells_.size()) cells_.resize(row + 1);
  cells_[row].resize(columns_.size());
  cells_[row].back() |= cell_bits(entry);
}

void KernelGrid::start_step(std::optional<std::int64_t> step) {
  if (steps_++ % steps_per_column_ != 0) {
    columns_.back().last_step = step;
    return;
  }
  if (columns_.size() == kGridColumns) {
    for (std::size_t i = 0; i < kGridColumns; i += 2)
      columns_[i / 2] = {columns_[i].first_step, columns_[i + 1].last_step};
    columns_.resize(kGridColumns / 2);
    for (std::vector<std::uint8_t>& cells : cells_) {
      cells.resize(cells.size() + cells.size() % 2);
      for (std::size_t i = 0; i < cells.size(); i += 2) cells[i / 2] = cells[i] | cells[i + 1];
      cells.resize(cells.size() / 2);
    }
    steps_per_column_ *= 2;
  }
  columns_.push_back({step, step});
}

void KernelGrid::write(std::ostream& out, const ScopeTable& table, std::optional<RunMode> mode) const {
  using nlohmann::json;
  json columns = json::array();
  for (const Column& column : columns_)
    columns.push_back(json::array({step_json(column.first_step), step_json(column.last_step)}));
  out << ",\n\"columns\":" << columns << ",\"kernelCount\":" << json(table.rows().size())
      << ",\"isolated\":" << json(isolates_kernels(mode));

  BoundedList list(kGridBytes);
  for (std::size_t i = 0; i < table.rows().size(); ++i) {
    const ScopeRow& row = table.rows()[i];
    const ScopeReport& scope = row.report;
    std::string cells;
    if (i < cells_.size()) {
      for (const std::uint8_t bits : cells_[i]) cells += "0123456789abcdef"[bits];
    }
    json failures = json::array();
    for (const ScopeFailure& failure : row.first_failures) {
      failures.push_back({{"bit", 2 << static_cast<int>(failure.kind)},
                          {"number", failure.number},
                          {"blame", blame_text(row, failure, mode)}});
    }
    list.add({{"position", i},
              {"name", short_name(scope.name)},
              {"verdict", name_of(scope.verdict)},
              {"calls", scope.calls},
              {"failedCalls", scope.failed_calls},
              {"firstStep", step_json(scope.first_step)},
              {"largestError", largest_error_text(row)},
              {"failed", failed_arrays_text(row, kFailedNameBytes)},
              {"failures", failures},
              {"cells", cells}},
             scope.verdict == Verdict::Same ? Priority::Pass : Priority::Failure);
  }
  list.write(out, "kernels");
}

}  // namespace assay::page
