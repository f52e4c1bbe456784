#include "engine/mesh_findings.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/text.hpp"
#include "engine/explanation.hpp"
#include "heatmaps/element_scorer.hpp"

namespace assay {
namespace {

using mesh::Regions;

struct FailingRows {
  /// For each row, over its steps and components. As `PlottedPosition::error`.
  std::vector<double> errors;
  std::uint64_t mismatches = 0;
};

FailingRows failing_rows(const Pair<const Array*>& arrays, const mesh::Places& places,
                         const ValueComparison& values) {
  const std::optional<findings::FailedArray> failure =
      values.fields().size() == 1 ? failure_in(values, 0, /*is_whole=*/true) : std::nullopt;
  if (!failure) return {};
  const Pair<const DataType*> types{&arrays[0]->info().type, &arrays[1]->info().type};
  const Shape& shape = arrays[0]->info().shape;
  const auto row_axis = shape.begin() + (places.has_steps ? 1 : 0);
  const std::uint64_t components = element_count({row_axis + 1, shape.end()});
  FailingRows rows{std::vector<double>(*row_axis)};
  heatmaps::ElementScorer scorer(types, failure->tolerance);
  const Pair<std::unique_ptr<Reader>> readers{arrays[0]->reader(0), arrays[1]->reader(0)};
  const Grid slices = slices_of(whole(shape), 1, ElementResults::kMaxCount);
  for (std::uint64_t slice = 0, first = 0; slice < slices.size(); ++slice) {
    const Box box = slices[slice];
    const std::size_t count = element_count(box.extent);
    scorer.score({readers[0]->read(box), readers[1]->read(box)}, {types[0]->size, types[1]->size}, count);
    for (std::size_t i = 0; i < count; ++i) {
      const heatmaps::ElementScore score = scorer[i];
      if (score.level < heatmaps::ElementScore::Level::Failing) continue;
      double& error = rows.errors[(first + i) / components % *row_axis];
      error = std::max(error, score.error > 0 ? score.error : HUGE_VAL);
      ++rows.mismatches;
    }
    first += count;
  }
  return rows;
}

void drop_index_findings(ArrayReport& entry) {
  using enum FindingKind;
  std::erase_if(entry.findings, [](const Finding& finding) {
    return std::ranges::count(std::array{Edges, Grid, Seams, Region, Isolated, Shifted, Transposed},
                              finding.kind) > 0;
  });
  for (Finding& finding : entry.findings) {
    if (std::ranges::count(
            std::array{Cause::Halo, Cause::Boundary, Cause::Bounds, Cause::Race, Cause::Unwritten},
            finding.cause) == 0)
      continue;
    finding.cause.reset();
    finding.next_step.clear();
    finding.text = finding.text.substr(0, finding.text.find(';'));
  }
}

/// Counts of distinct points or cells.
struct RegionCounts {
  std::uint64_t all = 0;
  std::uint64_t boundary = 0;
  std::uint64_t seam = 0;

  void add(std::uint8_t region) {
    ++all;
    boundary += (region & Regions::kBoundary) != 0 ? 1 : 0;
    seam += (region & Regions::kSeam) != 0 ? 1 : 0;
  }
};

Finding place_finding(const mesh::Places& places, const FailingRows& rows) {
  const std::shared_ptr<const mesh::Geometry> geometry = places.matching->meshes()[0]->geometry();
  const std::shared_ptr<const Regions> regions = places.matching->regions();
  const bool on_points = places.on == mesh::On::Points;
  const std::vector<std::uint8_t>& region_of = on_points ? regions->points : regions->cells;
  RegionCounts field;
  RegionCounts failing;
  mesh::Point low{HUGE_VAL, HUGE_VAL, HUGE_VAL};
  mesh::Point high{-HUGE_VAL, -HUGE_VAL, -HUGE_VAL};
  std::vector<std::uint8_t> seen(region_of.size());
  for (std::uint64_t row = 0; row < rows.errors.size(); ++row) {
    const mesh::Index entity = places.entity(row);
    const std::uint8_t state = rows.errors[row] > 0 ? 2 : 1;
    if (seen.at(entity) == 0) field.add(region_of[entity]);
    if (seen[entity] < 2 && state == 2) failing.add(region_of[entity]);
    seen[entity] = std::max(seen[entity], state);
    for (std::size_t axis = 0; state == 2 && axis < low.size(); ++axis) {
      low[axis] = std::min(low[axis], places.position(*geometry, row)[axis]);
      high[axis] = std::max(high[axis], places.position(*geometry, row)[axis]);
    }
  }
  const char* noun = on_points ? "point" : "cell";
  Finding finding{.kind = FindingKind::Region, .count = rows.mismatches};
  finding.details = {{"low", {low.begin(), low.end()}},
                     {"high", {high.begin(), high.end()}},
                     {"on_boundary", {static_cast<double>(failing.boundary)}},
                     {"between_pieces", {static_cast<double>(failing.seam)}}};
  const std::string subject = failing.all == 1
                                  ? fmt::format("the {} that differs lies", noun)
                                  : fmt::format("the {} that differ lie", counted(failing.all, noun));
  const bool is_seam = failing.seam == failing.all && field.seam < field.all &&
                       (failing.boundary < failing.all || field.seam <= field.boundary);
  if (is_seam || (failing.boundary == failing.all && field.boundary < field.all)) {
    finding.kind = is_seam ? FindingKind::Seams : FindingKind::Edges;
    finding.text = fmt::format("{} {}, as do {} of all {}", subject,
                               is_seam ? "where pieces meet" : "on the boundary of the mesh",
                               with_commas(is_seam ? field.seam : field.boundary), with_commas(field.all));
    if (is_seam)
      finding.next_step = "run on another number of ranks: errors that move with the partition come from it";
    return finding;
  }
  finding.text = low == high ? fmt::format("{} at {}", subject, mesh::position_text(low))
                             : fmt::format("{} between {} and {}", subject, mesh::position_text(low),
                                           mesh::position_text(high));
  finding.text += fmt::format("; on the boundary: {}", with_commas(failing.boundary));
  if (field.seam > 0) finding.text += fmt::format("; where pieces meet: {}", with_commas(failing.seam));
  return finding;
}

}  // namespace

const mesh::Places* unstructured_places(const Array& reference) {
  const auto* field = dynamic_cast<const mesh::FieldArray*>(&reference);
  return field != nullptr && field->places().row_axes == 1 ? &field->places() : nullptr;
}

void explain_on_mesh(const Pair<const Array*>& arrays, const ValueComparison& values,
                     ArrayReport& entry) try {
  const mesh::Places& places = *unstructured_places(*arrays[0]);
  drop_index_findings(entry);
  const FailingRows rows = failing_rows(arrays, places, values);
  if (rows.mismatches > 0 && (entry.mismatches == 0 || rows.mismatches == entry.mismatches))
    entry.findings.push_back(place_finding(places, rows));
} catch (const std::exception&) {
  // The verdict stands without it.
}

std::vector<PlottedPosition> plotted_positions(const Pair<const Array*>& arrays,
                                               const ValueComparison& values) {
  constexpr std::size_t kMostOfEach = 1500;
  const mesh::Places& places = *unstructured_places(*arrays[0]);
  const std::shared_ptr<const mesh::Geometry> geometry = places.matching->meshes()[0]->geometry();
  const std::vector<double> errors = failing_rows(arrays, places, values).errors;
  const auto failing =
      static_cast<std::size_t>(std::ranges::count_if(errors, [](double error) { return error > 0; }));
  const auto worst = static_cast<std::size_t>(std::ranges::max_element(errors) - errors.begin());
  std::vector<PlottedPosition> positions;
  for (std::size_t row = 0; row < errors.size(); ++row) {
    // A hash picks them, since every nth row of a regular mesh may lie in one plane.
    const std::size_t alike = errors[row] > 0 ? failing : errors.size() - failing;
    if (row == worst || mesh::mixed(mesh::mixed(row + 1)) % alike < kMostOfEach)
      positions.push_back({places.position(*geometry, row), errors[row]});
  }
  return positions;
}

}  // namespace assay
