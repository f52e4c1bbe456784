#include "report/html_series.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <nlohmann/json.hpp>
#include <ostream>

#include "report/html_lists.hpp"
#include "report/wording.hpp"

namespace assay::page {
namespace {

constexpr std::size_t kSeriesBytes = 500'000;
constexpr std::size_t kPointsInSeries = 160;
/// So many fields are followed from their start, and so many more from their first failure.
constexpr std::size_t kFollowedFields = 300;
constexpr std::size_t kLateFields = 100;

double plotted_error(const ArrayReport& entry) {
  if (entry.estimate && entry.estimate->rel_l2 > 0) return std::min(entry.estimate->rel_l2, 1e308);
  const long double error = entry.errors ? entry.errors->max_abs : 0;
  if (entry.verdict != Verdict::Same && (error == 0 || entry.nonfinite_mismatches > 0))
    return std::numeric_limits<double>::infinity();
  return error == 0 ? 0 : static_cast<double>(std::clamp(error, 1e-307L, 1e308L));
}

}  // namespace

void ErrorSeries::Field::add(const Point& point) {
  if (point.fails && failures++ == 0) first_failure = point.step;
  if (steps++ % steps_per_point != 0) {
    if (point.is_worse_than(points.back())) points.back() = point;
    return;
  }
  if (points.size() == kPointsInSeries) {
    for (std::size_t i = 0; i < kPointsInSeries; i += 2)
      points[i / 2] = points[points[i + 1].is_worse_than(points[i]) ? i + 1 : i];
    points.resize(kPointsInSeries / 2);
    steps_per_point *= 2;
  }
  points.push_back(point);
}

void ErrorSeries::add(const ArrayReport& entry, std::uint64_t number) {
  if (!entry.origin || !entry.origin->step) return;
  const std::string& name = entry.origin->field;
  const bool fails = entry.verdict != Verdict::Same;
  auto position = positions_.find(name);
  if (position == positions_.end()) {
    if (fields_.size() >= kFollowedFields + (fails ? kLateFields : 0)) return unlisted_.add(name);
    position = positions_.emplace(name, fields_.size()).first;
    fields_.push_back({.name = short_name(name), .is_partial = fields_.size() >= kFollowedFields});
    unlisted_.remove(name);
  }
  Field& field = fields_[position->second];
  field.is_estimated |= entry.estimate.has_value();
  field.add({*entry.origin->step, plotted_error(entry), number, fails});
}

void ErrorSeries::write(std::ostream& out) const {
  using nlohmann::json;
  BoundedList list(kSeriesBytes);
  std::size_t count = 0;
  for (const Field& field : fields_) {
    if (field.steps < 2) continue;
    ++count;
    json points = json::array();
    for (const Point& point : field.points)
      points.push_back({point.step, std::isinf(point.error) ? json() : json(rounded_error(point.error)),
                        point.fails, point.number});
    list.add({{"name", field.name},
              {"estimated", field.is_estimated},
              {"partial", field.is_partial},
              {"steps", field.steps},
              {"failures", field.failures},
              {"firstFailure", field.first_failure ? json(*field.first_failure) : json()},
              {"points", points}},
             field.failures > 0 ? Priority::Failure : Priority::Pass);
  }
  out << ",\n\"fieldCount\":" << json(count + unlisted_.count())
      << ",\"hasUncountedFields\":" << json(unlisted_.is_full());
  list.write(out, "fields");
}

}  // namespace assay::page
