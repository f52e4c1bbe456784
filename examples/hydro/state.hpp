#pragma once

// Everything that the kernels read and write. Scalars sit at the centres of cells, and each component of a
// vector sits on the faces that it crosses.

#include "field.hpp"
#include "mesh.hpp"

namespace hydro {

/// The ratio of the specific heats of the gas.
inline constexpr double kGamma = 1.4;

using FaceFields = std::array<Field, 2>;

inline FaceFields face_fields(const Mesh& mesh) {
  return {Field(mesh.local_cells(), unit(X)), Field(mesh.local_cells(), unit(Y))};
}

struct State {
  const Mesh& mesh;

  Field density{mesh.local_cells()};
  /// Internal energy per volume.
  Field energy{mesh.local_cells()};
  FaceFields velocity = face_fields(mesh);

  // Each step computes the rest from the three fields above.
  Field pressure{mesh.local_cells()};
  Field sound_speed{mesh.local_cells()};
  Field viscosity{mesh.local_cells()};
  /// What crosses each face during the step, per volume of a cell.
  FaceFields mass_flux = face_fields(mesh);
  FaceFields energy_flux = face_fields(mesh);
  double dt = 0;
};

}  // namespace hydro
