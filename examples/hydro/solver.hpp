#pragma once

// One time step of the solver, as eight kernels that Assay can test one at a time.

#include "state.hpp"

namespace hydro {

/// Advances the state by `state.dt`, which it chooses. Collective.
void advance(State& state);

}  // namespace hydro
