#include "formats/vtk/piece_mesh.hpp"

#include <algorithm>
#include <filesystem>

#include "compare/floats.hpp"
#include "core/derived_array.hpp"
#include "core/fail.hpp"
#include "mesh/cell_types.hpp"

namespace assay::vtk {
namespace {

using mesh::Geometry;
using mesh::Index;
using Integers = std::vector<std::int64_t>;

constexpr const char* kGhostArray = "vtkGhostType";
/// What VTK called it before release 6.3.
constexpr const char* kGhostLevels = "vtkGhostLevels";
constexpr std::int64_t kDuplicateCell = 1;

std::vector<double> doubles_of(const Array& array) {
  const std::unique_ptr<Reader> reader = array.reader(0);
  const DataType& type = array.info().type;
  if (type.kind != DataType::Kind::Number) fail("its coordinates are no numbers");
  Decoder decoder;
  Buffer buffer;
  decoder.decode(type, reader->read(whole(array.info().shape)), type.size, array.info().count(),
                 /*keep_nan=*/true);
  const std::span<const double> values = as_doubles(decoder, array.info().count(), /*complex=*/false, buffer);
  return {values.begin(), values.end()};
}

bool lists_points(const Piece& piece) {
  return piece.kind == Piece::Kind::Unstructured || piece.kind == Piece::Kind::Structured;
}

/// With a row for each point.
ArrayPtr points_of(const Piece& piece) {
  if (piece.point_count == 0) return dense_array(number_type(kF64), {0, 3}, nullptr);
  if (lists_points(piece) ? !piece.points
                          : piece.kind == Piece::Kind::Rectilinear && piece.coordinates.size() != 3)
    fail_in(piece.file, "has a piece without its points");
  if (lists_points(piece)) return shaped(*piece.points, {piece.point_count}, piece.file);
  const Shape shape = piece.point_shape();
  std::array<std::vector<double>, 3> lines;
  for (std::size_t axis = 0; piece.kind == Piece::Kind::Rectilinear && axis < 3; ++axis)
    lines.at(axis) = doubles_of(*shaped(piece.coordinates[axis], {shape[2 - axis]}, piece.file));
  const Piece grid{.file = {},
                   .extent = piece.extent,
                   .origin = piece.origin,
                   .spacing = piece.spacing,
                   .direction = piece.direction};
  return derived(
      {number_type(kF64), {piece.point_count, 3}}, {},
      [=](const Box& box, const auto& /*inputs*/, Buffer& buffer) {
        std::byte* out = buffer.reserve(byte_count(box.extent, sizeof(double)));
        for (std::uint64_t row = box.start[0]; row < end_of(box, 0);
             ++row, out += box.extent[1] * sizeof(double)) {
          const std::array index{row % shape[2], row / shape[2] % shape[1], row / shape[2] / shape[1]};
          const mesh::Point point =
              lines[0].empty() ? image_point(grid, index)
                               : mesh::Point{lines[0][index[0]], lines[1][index[1]], lines[2][index[2]]};
          std::memcpy(out, &point.at(box.start[1]), box.extent[1] * sizeof(double));
        }
        return buffer.data();
      });
}

void add_grid_cells(const Piece& piece, Geometry& geometry) {
  const Shape points = piece.point_shape();
  const Shape cells = piece.cell_shape();
  // The corners of a voxel, a pixel, a line or a vertex, from the first.
  std::vector<std::uint64_t> corners{0};
  for (std::uint64_t axis = 3, stride = 1; axis-- > 0; stride *= points[axis]) {
    for (std::size_t i = 0, count = points[axis] > 1 ? corners.size() : 0; i < count; ++i)
      corners.push_back(corners[i] + stride);
  }
  const std::uint8_t type = corners.size() == 8   ? mesh::kVoxel
                            : corners.size() == 4 ? mesh::kPixel
                            : corners.size() == 2 ? mesh::kLine
                                                  : mesh::kVertex;
  if (geometry.nodes.size() + byte_count(cells, corners.size()) > mesh::kMaxCount)
    fail("the mesh has more nodes in its cells than the limit of {}", mesh::kMaxCount);
  for (std::uint64_t cell = 0, count = element_count(cells); cell < count; ++cell) {
    const std::uint64_t first =
        (cell / cells[2] / cells[1] * points[1] + cell / cells[2] % cells[1]) * points[2] + cell % cells[2];
    for (const std::uint64_t corner : corners)
      geometry.nodes.push_back(static_cast<Index>(geometry.pieces.back().first_point + first + corner));
    geometry.add_cell(type, corners.size());
  }
  geometry.pieces_overlap = true;
}

/// Entry `i` of a list whose entries end at `ends`.
std::span<const std::int64_t> entry_of(const Integers& values, const Integers& ends, std::int64_t i) {
  if (i < 0 || i >= std::ssize(ends)) fail("the faces of a polyhedron are missing");
  const auto at = static_cast<std::size_t>(i);
  const auto previous = std::find_if(ends.rend() - i, ends.rend(), [](std::int64_t end) { return end >= 0; });
  const std::int64_t start = previous == ends.rend() ? 0 : *previous;
  if (start > ends[at] || ends[at] > std::ssize(values)) fail("its offsets do not ascend within their list");
  return std::span(values).subspan(static_cast<std::size_t>(start),
                                   static_cast<std::size_t>(ends[at] - start));
}

/// From a stream that has the number of faces, and then each face's number of nodes and those.
std::vector<Index> faces_in(std::span<const std::int64_t> stream, const Geometry& geometry) {
  std::vector<Index> faces;
  for (stream = stream.subspan(stream.empty() ? 0 : 1); !stream.empty();
       stream = stream.subspan(1 + static_cast<std::size_t>(stream[0]))) {
    if (stream[0] < 0 || stream[0] >= std::ssize(stream))
      fail("a face of a polyhedron has more nodes than its list holds");
    faces.push_back(static_cast<Index>(stream[0]));
    for (const std::int64_t node : stream.subspan(1, static_cast<std::size_t>(stream[0])))
      faces.push_back(geometry.point_of_piece(node));
  }
  return faces;
}

/// The slow way, since each release of VTK has stored their faces differently.
void add_with_polyhedra(const Piece& piece, const CellList& list, const Integers& types, const Integers& ends,
                        Geometry& geometry) {
  std::map<std::string, Integers> lists;
  for (const auto& [name, array] : list.arrays) lists[name] = mesh::integers_of(*as_list(array, piece.file));
  for (std::int64_t cell = 0; cell < std::ssize(types); ++cell) {
    const std::int64_t type = types[static_cast<std::size_t>(cell)];
    const std::span<const std::int64_t> own = entry_of(lists["connectivity"], ends, cell);
    std::vector<Index> nodes;
    if (type == mesh::kPolyhedron) {
      Integers stream{0};
      if (piece.has_faces_in_connectivity || lists.contains("faces")) {
        const std::span<const std::int64_t> stored =
            piece.has_faces_in_connectivity ? own : entry_of(lists["faces"], lists["faceoffsets"], cell);
        stream.assign(stored.begin(), stored.end());
      } else {
        for (const std::int64_t face :
             entry_of(lists["polyhedron_to_faces"], lists["polyhedron_offsets"], cell)) {
          const std::span<const std::int64_t> corners =
              entry_of(lists["face_connectivity"], lists["face_offsets"], face);
          stream.push_back(std::ssize(corners));
          stream.insert(stream.end(), corners.begin(), corners.end());
        }
      }
      const std::vector<Index>& faces = geometry.faces[geometry.cell_count()] = faces_in(stream, geometry);
      for (std::span rest(faces); !rest.empty(); rest = rest.subspan(1 + rest[0]))
        nodes.insert(nodes.end(), rest.begin() + 1, rest.begin() + 1 + rest[0]);
      std::ranges::sort(nodes);
      nodes.erase(std::unique(nodes.begin(), nodes.end()), nodes.end());
    } else {
      for (const std::int64_t node : own) nodes.push_back(geometry.point_of_piece(node));
    }
    if (geometry.nodes.size() + nodes.size() > mesh::kMaxCount)
      fail("the mesh has more nodes in its cells than the limit of {}", mesh::kMaxCount);
    geometry.nodes.insert(geometry.nodes.end(), nodes.begin(), nodes.end());
    geometry.add_cell(static_cast<std::uint8_t>(type), nodes.size());
  }
}

void add_listed_cells(const Piece& piece, const CellList& list, Geometry& geometry) {
  const auto read = [&](const char* name) {
    return mesh::integers_of(*shaped(required(piece, list.arrays, name), {list.count}, piece.file));
  };
  const Integers ends = read("offsets");
  const std::uint8_t polydata_type = list.name == "verts"   ? mesh::kPolyVertex
                                     : list.name == "lines" ? mesh::kPolyLine
                                     : list.name == "polys" ? mesh::kPolygon
                                                            : mesh::kStrip;
  const Integers types = list.name.empty() ? read("types") : Integers(ends.size(), polydata_type);
  if (ends.size() != list.count || types.size() != list.count || ends[0] < 0 || !std::ranges::is_sorted(ends))
    fail("its offsets do not ascend, one for each cell");
  if (std::ranges::any_of(types,
                          [](std::int64_t type) { return type < 0 || type >= mesh::kExodusHexahedron20; }))
    fail("has a type of cell that VTK does not");
  if (std::ranges::count(types, mesh::kPolyhedron) > 0)
    return add_with_polyhedra(piece, list, types, ends, geometry);
  geometry.add_nodes(*shaped(required(piece, list.arrays, "connectivity"),
                             {static_cast<std::uint64_t>(ends.back())}, piece.file),
                     0);
  for (std::size_t i = 0; i < ends.size(); ++i)
    geometry.add_cell(static_cast<std::uint8_t>(types[i]),
                      static_cast<std::uint64_t>(ends[i] - (i == 0 ? 0 : ends[i - 1])));
  if (geometry.starts.back() != geometry.nodes.size()) fail("its connectivity has more nodes than its cells");
}

void mark_ghosts(const Piece& piece, Geometry& geometry) {
  for (const char* name : {kGhostArray, kGhostLevels}) {
    if (!piece.cell_data.contains(name)) continue;
    const Index first = geometry.pieces.back().first_cell;
    const Integers flags =
        mesh::integers_of(*shaped(piece.cell_data.at(name), {geometry.cell_count() - first}, piece.file));
    geometry.is_ghost.resize(first);
    for (const std::int64_t flag : flags)
      geometry.is_ghost.push_back((name == kGhostArray ? flag & kDuplicateCell : flag) != 0);
  }
  if (!geometry.is_ghost.empty()) geometry.is_ghost.resize(geometry.cell_count());
}

Geometry geometry_of(const std::vector<Piece>& pieces) {
  Geometry geometry;
  for (const Piece& piece : pieces) {
    with_file_in_errors(piece.file, [&] {
      geometry.add_piece(*points_of(piece));
      if (piece.kind != Piece::Kind::Unstructured) add_grid_cells(piece, geometry);
      for (const CellList& list : piece.kind == Piece::Kind::Unstructured ? std::span(piece.cell_lists)
                                                                          : std::span<const CellList>())
        add_listed_cells(piece, list, geometry);
      mark_ghosts(piece, geometry);
    });
  }
  return geometry;
}

Shape components_of(const DataArray& array) {
  return array.components == 1 ? Shape() : Shape{array.components};
}

void add_copies(mesh::Mesh& mesh, const DataArrays& field_data, const std::string& file) {
  for (const auto& [name, array] : field_data) {
    const auto open = [file, stored = array] { return as_list(stored, file); };
    mesh.add("field_data/" + name, {mesh::On::Copies, array.type, open()->info().shape}, {1, 0, open});
  }
}

}  // namespace

const DataArray& required(const Piece& piece, const DataArrays& arrays, const std::string& name) {
  const auto found = arrays.find(name);
  if (found == arrays.end()) fail_in(piece.file, "has cells without their {}", name);
  return found->second;
}

mesh::Point image_point(const Piece& piece, const std::array<std::uint64_t, 3>& index) {
  mesh::Point point = piece.origin;
  for (std::size_t along = 0; along < 3; ++along) {
    const double length =
        static_cast<double>(piece.extent.at(2 * along) + static_cast<std::int64_t>(index.at(along))) *
        piece.spacing.at(along);
    for (std::size_t axis = 0; axis < 3; ++axis)
      point.at(axis) += piece.direction.at(3 * axis + along) * length;
  }
  return point;
}

std::shared_ptr<const mesh::Mesh> mesh_of(const std::vector<Piece>& pieces, const DataArrays& field_data,
                                          const std::string& file) {
  const auto kept = std::make_shared<const std::vector<Piece>>(pieces);
  const auto mesh = std::make_shared<mesh::Mesh>(file, [kept] { return geometry_of(*kept); });
  add_copies(*mesh, field_data, file);
  for (const Piece& piece : *kept) {
    mesh->piece_names.push_back(std::filesystem::path(piece.file).filename());
    const std::uint64_t cells = element_count(piece.cell_shape());
    const bool has_own_type = lists_points(piece) && piece.points;
    mesh->add("points",
              {mesh::On::Points, has_own_type ? piece.points->type : number_type(kF64),
               has_own_type ? components_of(*piece.points) : Shape{3}},
              {piece.point_count, mesh->point_count, [kept, &piece] { return points_of(piece); }});
    for (const bool on_points : {true, false}) {
      const std::uint64_t count = on_points ? piece.point_count : cells;
      for (const auto& entry : on_points ? piece.point_data : piece.cell_data) {
        const DataArray& array = entry.second;
        if (entry.first == kGhostArray || entry.first == kGhostLevels) continue;
        mesh->add((on_points ? "point_data/" : "cell_data/") + entry.first,
                  {on_points ? mesh::On::Points : mesh::On::Cells, array.type, components_of(array)},
                  {count, on_points ? mesh->point_count : mesh->cell_count,
                   [kept, &piece, &array, count] { return shaped(array, {count}, piece.file); }});
      }
    }
    add_copies(*mesh, piece.field_data, piece.file);
    mesh->point_count += piece.point_count;
    mesh->cell_count += cells;
  }
  return mesh;
}

}  // namespace assay::vtk
