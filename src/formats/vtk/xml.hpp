#pragma once

// VTK's XML formats: those that hold pieces, and those that list other files.

#include "formats/vtk/piece.hpp"

namespace assay::vtk {

struct ListedFile {
  std::string path;
  /// 0 unless the list is a series.
  double time = 0;
};

struct XmlContent {
  std::vector<Piece> pieces;
  std::vector<ListedFile> listed;
  /// Of a parallel file itself.
  DataArrays field_data;
};

/// Such as "PUnstructuredGrid" or "Collection". Empty unless the file starts as one of the types that are
/// read.
[[nodiscard]] std::string xml_type_of(const File& file);

[[nodiscard]] XmlContent read_xml(const File& file);

/// Reads the words of an attribute or a header. Throws, naming `what`, unless there are just so many.
template <class Number>
[[nodiscard]] std::vector<Number> numbers_in(std::string_view text, std::size_t count, std::string_view what);

}  // namespace assay::vtk
