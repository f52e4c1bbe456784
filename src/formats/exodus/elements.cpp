#include "formats/exodus/elements.hpp"

#include "core/fail.hpp"
#include "core/text.hpp"
#include "mesh/cell_types.hpp"
#include "mesh/mesh.hpp"

namespace assay::exodus {

std::uint64_t ElementType::side(std::uint64_t cell, std::int64_t number) const {
  if (number < 1 || number > UINT8_MAX) fail("a side set has the side {}", number);
  const std::span<const unsigned> faces = mesh::faces_of(cell_type);
  const auto own = static_cast<unsigned>(number);
  return own > surfaces && own - surfaces <= faces.size()
             ? mesh::side_entity(cell, faces[own - surfaces - 1], 0)
             : mesh::side_entity(cell, 0, own);
}

ElementType element_type(const std::string& name, std::uint64_t nodes, std::uint64_t dimensions) {
  using enum mesh::CellType;
  const std::string word = lower_case(trimmed(name));
  const mesh::CellType quad = nodes == 8 ? kQuad8 : nodes == 9 ? kQuad9 : kQuad;
  const mesh::CellType triangle = nodes == 6 ? kTriangle6 : nodes == 7 ? kTriangle7 : kTriangle;
  const mesh::CellType line = nodes == 3 ? kLine3 : kLine;
  if (word.starts_with("hex"))
    return {word.starts_with("hexshell") ? "HEXSHELL" : "HEX", nodes == 20   ? kExodusHexahedron20
                                                               : nodes == 27 ? kExodusHexahedron27
                                                                             : kHexahedron};
  if (word.starts_with("tet")) return {"TETRA", nodes == 10 ? kTetrahedron10 : kTetrahedron};
  if (word.starts_with("wed")) return {"WEDGE", nodes == 15 ? kExodusWedge15 : kWedge};
  if (word.starts_with("pyr")) return {"PYRAMID", nodes == 13 ? kPyramid13 : kPyramid};
  if (word.starts_with("qua")) return {"QUAD", quad};
  if (word.starts_with("tri")) return {"TRIANGLE", triangle, dimensions == 3 ? 2U : 0U};
  if (word.starts_with("she"))
    return {"SHELL",
            nodes == 2 || (nodes == 3 && dimensions < 3) ? line
            : nodes == 3 || nodes == 6                   ? triangle
                                                         : quad,
            2};
  if (word.starts_with("nsided")) return {"NSIDED", kPolygon};
  if (word.starts_with("nfaced")) fail("has a block of arbitrary polyhedra, which --mesh does not read");
  for (const char* family : {"BAR", "BEAM", "TRUSS", "EDGE", "ROD"}) {
    if (word.starts_with(lower_case(family))) return {family, line};
  }
  return {word.substr(0, word.find_first_of("0123456789")), nodes == 1 ? kVertex : kUnknownType};
}

}  // namespace assay::exodus
