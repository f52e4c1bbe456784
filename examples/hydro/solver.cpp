// Each function here wraps a kernel in a scope, and declares what the kernel reads and writes. That is all
// that Assay needs to know about the solver.

#include "solver.hpp"

#include <assay/assay.hpp>

#include "ghosts.hpp"
#include "kernels.hpp"

namespace hydro {
namespace {

void equation_of_state(State& s) {
  const assay::Scope scope("equation_of_state");
  assay::input("density", s.density, s.mesh.cells());
  assay::input("energy", s.energy, s.mesh.cells());
  kernels::equation_of_state(s);
  assay::output("pressure", s.pressure, s.mesh.cells());
  assay::output("sound_speed", s.sound_speed, s.mesh.cells());
}

void viscosity(State& s) {
  const assay::Scope scope("viscosity");
  assay::input("density", s.density, s.mesh.cells());
  assay::input("sound_speed", s.sound_speed, s.mesh.cells());
  assay::input("velocity_x", s.velocity[X], s.mesh.faces(X));
  assay::input("velocity_y", s.velocity[Y], s.mesh.faces(Y));
  kernels::viscosity(s);
  assay::output("viscosity", s.viscosity, s.mesh.cells());
}

void time_step(State& s) {
  const assay::Scope scope("time_step");
  assay::input("sound_speed", s.sound_speed, s.mesh.cells());
  assay::input("velocity_x", s.velocity[X], s.mesh.faces(X));
  assay::input("velocity_y", s.velocity[Y], s.mesh.faces(Y));
  kernels::time_step(s);
  assay::output("dt", s.dt);
}

void accelerate(State& s) {
  const assay::Scope scope("accelerate");
  assay::input("dt", s.dt);
  assay::input("density", s.density, s.mesh.cells(/*halo=*/1));
  assay::input("pressure", s.pressure, s.mesh.cells(/*halo=*/1));
  assay::input("viscosity", s.viscosity, s.mesh.cells(/*halo=*/1));
  assay::input("velocity_x", s.velocity[X], s.mesh.faces(X));
  assay::input("velocity_y", s.velocity[Y], s.mesh.faces(Y));
  kernels::accelerate(s);
  assay::output("velocity_x", s.velocity[X], s.mesh.faces(X));
  assay::output("velocity_y", s.velocity[Y], s.mesh.faces(Y));
}

void compress(State& s) {
  const assay::Scope scope("compress");
  assay::input("dt", s.dt);
  assay::input("pressure", s.pressure, s.mesh.cells());
  assay::input("viscosity", s.viscosity, s.mesh.cells());
  assay::input("velocity_x", s.velocity[X], s.mesh.faces(X));
  assay::input("velocity_y", s.velocity[Y], s.mesh.faces(Y));
  assay::input("energy", s.energy, s.mesh.cells());
  kernels::compress(s);
  assay::output("energy", s.energy, s.mesh.cells());
}

void fluxes(State& s) {
  const assay::Scope scope("fluxes");
  assay::input("dt", s.dt);
  assay::input("density", s.density, s.mesh.cells(/*halo=*/2));
  assay::input("energy", s.energy, s.mesh.cells(/*halo=*/2));
  assay::input("velocity_x", s.velocity[X], s.mesh.faces(X));
  assay::input("velocity_y", s.velocity[Y], s.mesh.faces(Y));
  kernels::fluxes(s);
  assay::output("mass_flux_x", s.mass_flux[X], s.mesh.faces(X));
  assay::output("mass_flux_y", s.mass_flux[Y], s.mesh.faces(Y));
  assay::output("energy_flux_x", s.energy_flux[X], s.mesh.faces(X));
  assay::output("energy_flux_y", s.energy_flux[Y], s.mesh.faces(Y));
}

void advect_momentum(State& s) {
  const assay::Scope scope("advect_momentum");
  assay::input("dt", s.dt);
  assay::input("density", s.density, s.mesh.cells(/*halo=*/1));
  assay::input("mass_flux_x", s.mass_flux[X], s.mesh.faces(X, /*halo=*/1));
  assay::input("mass_flux_y", s.mass_flux[Y], s.mesh.faces(Y, /*halo=*/1));
  assay::input("velocity_x", s.velocity[X], s.mesh.faces(X, /*halo=*/2));
  assay::input("velocity_y", s.velocity[Y], s.mesh.faces(Y, /*halo=*/2));
  kernels::advect_momentum(s);
  assay::output("velocity_x", s.velocity[X], s.mesh.faces(X));
  assay::output("velocity_y", s.velocity[Y], s.mesh.faces(Y));
}

void advect_cells(State& s) {
  const assay::Scope scope("advect_cells");
  assay::input("mass_flux_x", s.mass_flux[X], s.mesh.faces(X));
  assay::input("mass_flux_y", s.mass_flux[Y], s.mesh.faces(Y));
  assay::input("energy_flux_x", s.energy_flux[X], s.mesh.faces(X));
  assay::input("energy_flux_y", s.energy_flux[Y], s.mesh.faces(Y));
  assay::input("density", s.density, s.mesh.cells());
  assay::input("energy", s.energy, s.mesh.cells());
  kernels::advect_cells(s);
  assay::output("density", s.density, s.mesh.cells());
  assay::output("energy", s.energy, s.mesh.cells());
}

}  // namespace

void advance(State& state) {
  equation_of_state(state);
  viscosity(state);
  time_step(state);
  update_ghosts_for_forces(state);
  accelerate(state);
  compress(state);
  update_ghosts_for_fluxes(state);
  fluxes(state);
  update_ghosts_for_momentum(state);
  advect_momentum(state);
  advect_cells(state);
}

}  // namespace hydro
