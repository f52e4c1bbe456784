#pragma once

// Brings ghost cells up to date before the kernels that read them: from the neighbouring ranks, and by
// reflection at the walls. No kernel reads the ghosts in the corners. All of these calls are collective.

#include "state.hpp"

namespace hydro {

void update_ghosts_for_forces(State& s);
void update_ghosts_for_fluxes(State& s);
void update_ghosts_for_momentum(State& s);

}  // namespace hydro
