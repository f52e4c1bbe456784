#include "mesh/field_array.hpp"

#include <algorithm>

#include "core/fail.hpp"
#include "mesh/cell_fitter.hpp"
#include "mesh/gathered_field.hpp"

namespace assay::mesh {
namespace {

using Fields = std::array<const Field*, 2>;

/// For each row: the entry of each side's values, or none, and the reference's point or cell.
struct PairedRows {
  std::array<Rows, 2> entries;
  Rows entities;
};

Rows shared(std::vector<Index> rows) { return std::make_shared<const std::vector<Index>>(std::move(rows)); }

Location::Label label(std::string name, const DataType& type, std::string bytes) {
  const auto owner = std::make_shared<const std::string>(std::move(bytes));
  return {{std::move(name), dense_array(type, {1}, owner->data(), owner)}, 0};
}

Location::Label label(std::string name, const std::string& text) {
  return label(std::move(name), {.kind = DataType::Kind::String, .size = text.size() + 1}, text + '\0');
}

/// Calls `visit(entry, entity)` for each value of each part.
template <class Visit>
void for_each_entry(const Field& field, Visit visit) {
  Index entry = 0;
  for (const FieldPart& part : field.parts) {
    const std::vector<std::uint64_t> listed = part.entities ? part.entities() : std::vector<std::uint64_t>();
    for (std::uint64_t i = 0; i < part.count; ++i)
      visit(entry++, part.entities ? listed.at(i) : part.first + i);
  }
}

bool is_dense(const Field& field, std::uint64_t count) {
  std::uint64_t next = 0;
  for (const FieldPart& part : field.parts) {
    if (part.entities || part.first != std::exchange(next, next + part.count)) return false;
  }
  return next == count;
}

PairedRows rows_of_entities(const std::shared_ptr<const Match>& match, const Fields& fields) {
  const bool on_points = fields[0]->on == On::Points;
  const Pairs& pairs = on_points ? match->points : match->cells;
  const auto count_in = [&](std::size_t side) {
    return on_points ? match->meshes.at(side)->points.size() : match->meshes.at(side)->cell_count();
  };
  if (is_dense(*fields[0], count_in(0)) && is_dense(*fields[1], count_in(1)))
    return {{Rows(match, &pairs.front()), Rows(match, &pairs.back())}, Rows(match, &pairs.front())};
  std::array<std::vector<Index>, 2> entry_of{std::vector(count_in(0), kNone),
                                             std::vector(count_in(1), kNone)};
  for (std::size_t side = 0; side < 2; ++side)
    for_each_entry(*fields.at(side),
                   [&](Index entry, std::uint64_t entity) { entry_of.at(side).at(entity) = entry; });
  Pairs entries;
  std::vector<Index> entities;
  for (std::size_t i = 0; i < pairs[0].size(); ++i) {
    const std::array found{entry_of[0][pairs[0][i]], entry_of[1][pairs[1][i]]};
    if (found[0] == kNone && found[1] == kNone) continue;
    for (std::size_t side = 0; side < 2; ++side) entries.at(side).push_back(found.at(side));
    entities.push_back(pairs[0][i]);
  }
  return {{shared(std::move(entries[0])), shared(std::move(entries[1]))}, shared(std::move(entities))};
}

/// A rotated cell numbers its sides differently, so the candidate's are named by the reference's corners.
PairedRows rows_of_sides(const Match& match, const Fields& fields) {
  constexpr unsigned kCornerBits = 16;
  std::vector<Index> partners(match.meshes[1]->cell_count(), kNone);
  for (std::size_t i = 0; i < match.cells[0].size(); ++i) partners[match.cells[1][i]] = match.cells[0][i];
  CellFitter fitter(match.geometries(), match.sites);
  std::map<std::uint64_t, std::array<Index, 2>> sides;
  for (std::size_t side = 0; side < 2; ++side) {
    for_each_entry(*fields.at(side), [&](Index entry, std::uint64_t entity) {
      if (side == 1) {
        const auto cell = static_cast<Index>(entity >> 24);
        const Rotation& rotation = *fitter.fit(partners.at(cell), cell);
        unsigned corners = 0;
        for (std::size_t i = 0; i < std::min<std::size_t>(rotation.size(), kCornerBits); ++i)
          corners |= rotation[i] < kCornerBits ? static_cast<unsigned>(entity >> rotation[i] & 1) << i : 0;
        entity = side_entity(partners[cell], corners, entity >> kCornerBits & 0xFF);
      }
      sides.try_emplace(entity, std::array{kNone, kNone}).first->second.at(side) = entry;
    });
  }
  Pairs entries;
  std::vector<Index> cells;
  for (const auto& [entity, found] : sides) {
    for (std::size_t side = 0; side < 2; ++side) entries.at(side).push_back(found.at(side));
    cells.push_back(static_cast<Index>(entity >> 24));
  }
  return {{shared(std::move(entries[0])), shared(std::move(entries[1]))}, shared(std::move(cells))};
}

void check(const Mesh& mesh, const Field& field) {
  if (!field.error.empty()) throw FileError(mesh.file, field.error);
}

}  // namespace

Point Places::position(const Geometry& mesh, std::uint64_t row) const {
  return on == On::Points ? mesh.points.at(entity(row)) : mesh.centre_of(entity(row));
}

Location FieldArray::locate(Shape index) const try {
  const Mesh& mesh = *places_.matching->meshes()[0];
  const std::shared_ptr<const Geometry> geometry = mesh.geometry();
  const std::size_t first_axis = places_.has_steps ? 1 : 0;
  std::uint64_t row = 0;
  for (std::size_t axis = first_axis; axis < first_axis + places_.row_axes; ++axis)
    row = row * info().shape[axis] + index[axis];
  Location location{index};
  const Index entity = places_.entity(row);
  if (places_.entities) location.index[first_axis] = entity;
  if (places_.has_steps) location.labels.push_back({{"time", mesh.times}, index[0]});
  const Point position = places_.position(*geometry, row);
  for (std::size_t axis = 0; axis < position.size(); ++axis) {
    const auto shown = static_cast<float>(position.at(axis));
    location.labels.push_back(label(std::string(1, "xyz"[axis]), number_type(kF32),
                                    {reinterpret_cast<const char*>(&shown), sizeof shown}));
  }
  const bool on_points = places_.on == On::Points;
  if (!geometry->blocks.empty()) {
    const auto node = static_cast<Index>(
        on_points ? std::ranges::find(geometry->nodes, entity) - geometry->nodes.begin() : 0);
    const auto cell = on_points ? static_cast<Index>(std::ranges::upper_bound(geometry->starts, node) -
                                                     geometry->starts.begin() - 1)
                                : entity;
    if (cell < geometry->cell_count())
      location.labels.push_back(label("block", geometry->block_names[geometry->blocks[cell]]));
  }
  if (geometry->pieces.size() > 1)
    location.labels.push_back(label(
        "piece",
        mesh.piece_names.at(on_points ? geometry->piece_of_point(entity) : geometry->piece_of_cell(entity))));
  return location;
} catch (const Error&) {
  return {std::move(index)};  // In stored order, a field is compared even if its mesh is broken.
}

ArrayPtr stored_values(const Mesh& mesh, const Field& field) {
  check(mesh, field);
  return field.on == On::Copies && field.parts.size() == 1 ? field.parts[0].open()
                                                           : gathered_field(field, nullptr, "");
}

std::array<ArrayPtr, 2> paired_values(const std::shared_ptr<const Matching>& matching, const Fields& fields) {
  const Meshes& meshes = matching->meshes();
  for (std::size_t side = 0; side < 2; ++side) check(*meshes.at(side), *fields.at(side));
  const On on = fields[0]->on;
  const std::size_t copies = std::max(fields[0]->parts.size(), fields[1]->parts.size());
  if (on != fields[1]->on) fail("it belongs to another kind of entity in each mesh");
  if (on == On::Copies && copies == 1) return {fields[0]->parts[0].open(), fields[1]->parts[0].open()};
  PairedRows rows;
  for (std::size_t side = 0; on == On::Copies && side < 2; ++side) {
    std::vector<Index> entries;
    while (entries.size() < copies)
      entries.push_back(static_cast<Index>(entries.size() % fields.at(side)->parts.size()));
    rows.entries.at(side) = shared(std::move(entries));
  }
  if (on != On::Copies)
    rows = on == On::Sides ? rows_of_sides(*matching->match(), fields)
                           : rows_of_entities(matching->match(), fields);
  std::array<ArrayPtr, 2> arrays;
  for (std::size_t side = 0; side < 2; ++side) {
    const Field& field = *fields.at(side);
    arrays.at(side) =
        gathered_field(field, rows.entries.at(side),
                       !field.parts.empty() && field.parts[0].entities ? "not in the set" : "no value");
  }
  if (on != On::Copies)
    arrays[0] = std::make_shared<FieldArray>(
        arrays[0],
        Places{matching, on == On::Points ? on : On::Cells, rows.entities, 1, fields[0]->steps.has_value()});
  return arrays;
}

}  // namespace assay::mesh
