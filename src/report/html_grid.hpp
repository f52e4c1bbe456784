#pragma once

#include <assay/report.hpp>
#include <optional>
#include <vector>

#include "report/scope_table.hpp"

namespace assay::page {

/// The data of the page's grid of kernels by steps. It has a bounded number of columns: when they run out,
/// neighbours are joined in pairs, and a cell shows every kind of failure in its steps.
class KernelGrid {
 public:
  /// The entry must be in a scope. `row` is that scope's position in the table.
  void add(const ArrayReport& entry, std::size_t row);
  /// As further members of a JSON object.
  void write(std::ostream& out, const ScopeTable& table, std::optional<RunMode> mode) const;

 private:
  struct Column {
    std::optional<std::int64_t> first_step;
    std::optional<std::int64_t> last_step;
  };

  void start_step(std::optional<std::int64_t> step);

  std::vector<Column> columns_;
  std::uint64_t steps_ = 0;
  std::uint64_t steps_per_column_ = 1;
  /// For each scope and column, the bits that grid.js names. A row ends at its scope's latest call.
  std::vector<std::vector<std::uint8_t>> cells_;
};

}  // namespace assay::page
