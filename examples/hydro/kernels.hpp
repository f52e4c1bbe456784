#pragma once

// The Euler equations of an ideal gas, on a staggered grid. A step first applies the forces with the gas held
// in place, and then carries mass, energy and momentum across the faces, as the ZEUS codes do. An artificial
// viscosity spreads each shock over a few cells.
//
// Every value depends only on its neighbours and on the time step, which is a minimum and so is exact. The
// results therefore have the same bits on any grid of ranks.

#include "state.hpp"

namespace hydro::kernels {

void equation_of_state(State& s);
/// The extra pressure in cells that are being compressed.
void viscosity(State& s);
/// The longest stable step. Collective.
void time_step(State& s);
/// Changes the velocity by the gradient of the pressure and the viscosity.
void accelerate(State& s);
/// Changes the energy by the work that compression does.
void compress(State& s);
/// The mass and energy that cross each face.
void fluxes(State& s);
/// Carries the velocity along with the mass. It needs the density from before `advect_cells`.
void advect_momentum(State& s);
void advect_cells(State& s);

}  // namespace hydro::kernels
