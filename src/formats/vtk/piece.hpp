#pragma once

// One piece of a VTK data set, as both the XML and the legacy parser describe it. No value is read until it
// is needed, and no file stays open until then.

#include <array>
#include <functional>
#include <map>
#include <optional>

#include "core/flat_array.hpp"

namespace assay::vtk {

struct DataArray {
  DataType type;
  std::uint64_t components = 1;
  /// Its values end to end, decoded into scratch storage if need be. That takes about so much memory at most.
  std::function<Segment(std::uint64_t memory_bytes)> bytes = {};
  /// Whether `bytes` only opens the file.
  bool is_plain = false;
  /// Unset if only its bytes tell.
  std::optional<std::uint64_t> tuples = std::nullopt;
};

using DataArrays = std::map<std::string, DataArray>;

/// A grid has one list of cells, and polydata up to four.
struct CellList {
  /// Such as "polys". Empty for a grid.
  std::string name;
  std::uint64_t count = 0;
  /// "connectivity", and "offsets" to the end of each cell. A grid also has "types", and may have faces.
  DataArrays arrays = {};
};

struct Piece {
  enum class Kind : std::uint8_t { Unstructured, Image, Rectilinear, Structured };

  std::string file;
  Kind kind = Kind::Unstructured;
  std::uint64_t point_count = 0;
  std::optional<DataArray> points = std::nullopt;
  std::vector<CellList> cell_lists = {};
  DataArrays point_data = {};
  DataArrays cell_data = {};
  DataArrays field_data = {};
  /// Whether the connectivity of a polyhedron holds its faces, as in a legacy file.
  bool has_faces_in_connectivity = false;

  /// These are for the structured kinds. The extent is of points, and includes both ends.
  std::array<std::int64_t, 6> extent = {};
  std::vector<DataArray> coordinates = {};
  std::array<double, 3> origin = {};
  std::array<double, 3> spacing{1, 1, 1};
  std::array<double, 9> direction{1, 0, 0, 0, 1, 0, 0, 0, 1};

  /// Also sets the number of points. Throws if that is past any limit.
  void set_extent(const std::array<std::int64_t, 6>& ends);
  /// In C order, so x comes last for the structured kinds.
  [[nodiscard]] Shape point_shape() const;
  [[nodiscard]] Shape cell_shape() const;
};

/// A name that is empty or taken gets a number.
void add_array(DataArrays& arrays, const std::string& name, DataArray array);

/// With an axis for its components, if it has several, after `shape`. Reading it throws unless it has just so
/// many values. Errors name `file`.
[[nodiscard]] ArrayPtr shaped(const DataArray& array, Shape shape, const std::string& file);
/// With as many rows as it has. That may mean decoding it now.
[[nodiscard]] ArrayPtr as_list(const DataArray& array, const std::string& file);

[[nodiscard]] DataArray number_array(double value);
/// Strings of one width, held in memory.
[[nodiscard]] DataArray string_array(const std::vector<std::string>& strings, std::uint64_t components);

}  // namespace assay::vtk
