#pragma once

#include <assay/report.hpp>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "report/name_counter.hpp"

namespace assay::page {

/// The data of the page's plots of each field's error by step. A field has a bounded number of points: when
/// they run out, neighbours are joined in pairs and the worse one stays, so no failure is ever hidden.
class ErrorSeries {
 public:
  /// `number` is the entry's position in the report.
  void add(const ArrayReport& entry, std::uint64_t number);
  /// As further members of a JSON object.
  void write(std::ostream& out) const;

 private:
  struct Point {
    std::int64_t step = 0;
    /// Infinite for a failure that no finite error measures.
    double error = 0;
    std::uint64_t number = 0;
    bool fails = false;

    [[nodiscard]] bool is_worse_than(const Point& other) const {
      return std::pair(fails, error) > std::pair(other.fails, other.error);
    }
  };

  struct Field {
    std::string name;
    /// Whether it was followed only from its first failure, for want of room.
    bool is_partial = false;
    bool is_estimated = false;
    std::uint64_t steps = 0;
    std::uint64_t failures = 0;
    std::optional<std::int64_t> first_failure;
    std::uint64_t steps_per_point = 1;
    std::vector<Point> points;

    void add(const Point& point);
  };

  std::vector<Field> fields_;
  std::unordered_map<std::string, std::size_t> positions_;
  NameCounter unlisted_;
};

}  // namespace assay::page
