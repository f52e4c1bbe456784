#pragma once

// The problems that the solver can run, each given by the state of the gas at the start.

#include <string_view>

#include "state.hpp"

namespace hydro {

/// Sets the density, energy and velocity from the deck of this name. Throws if there is no such deck.
void load_deck(State& state, std::string_view name);

}  // namespace hydro
