#include "ghosts.hpp"

#include "bugs.hpp"

namespace hydro {
namespace {

/// A wall reverses the component of a vector that crosses it, and mirrors everything else.
double wall_sign(const Field& field, Axis axis) { return field.stagger()[axis] == 1 ? -1 : 1; }

void update_along(const Mesh& mesh, Field& field, Axis axis, int depth) {
  mesh.exchange(field, axis, depth);
  for (const Side side : {Side::Low, Side::High}) mesh.reflect(field, axis, side, wall_sign(field, axis));
}

void update(const Mesh& mesh, Field& field, int depth) {
  for (const Axis axis : kAxes) update_along(mesh, field, axis, depth);
}

}  // namespace

void update_ghosts_for_forces(State& s) {
  update(s.mesh, s.density, 2);
  update(s.mesh, s.viscosity, 1);
  update(s.mesh, s.pressure, has(Bug::DroppedExchange) ? 0 : 1);
}

void update_ghosts_for_fluxes(State& s) {
  update(s.mesh, s.energy, has(Bug::ShallowExchange) ? 1 : 2);
  if (has(Bug::ColdWall)) s.mesh.reflect(s.energy, X, Side::Low, 0);
}

void update_ghosts_for_momentum(State& s) {
  for (const Axis axis : kAxes) {
    update(s.mesh, s.mass_flux[axis], 1);
    update(s.mesh, s.velocity[axis], 2);
  }
  if (has(Bug::StickyWall)) s.mesh.reflect(s.velocity[X], Y, Side::Low, -1);
}

}  // namespace hydro
