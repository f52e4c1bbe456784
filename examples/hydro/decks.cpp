#include "decks.hpp"

#include <cmath>
#include <map>
#include <numbers>
#include <stdexcept>
#include <string>

namespace hydro {
namespace {

struct Gas {
  double density;
  double pressure;
  std::array<double, 2> velocity{};
};

/// Sod's shock tube, whose exact solution is known.
Gas sod_x(double x, double /*y*/) { return x < 0.5 ? Gas{1, 1} : Gas{0.125, 0.1}; }
Gas sod_y(double x, double y) { return sod_x(y, x); }

/// Hot gas in one corner drives a curved shock across the box.
Gas blast(double x, double y) { return x * x + y * y < 0.16 ? Gas{1, 10} : Gas{0.5, 0.5}; }

/// An uneven flow with no symmetry. Every cell changes from the first step, so every bug shows at once.
Gas swirl(double x, double y) {
  const double a = 4 * std::numbers::pi * x;
  const double b = 3 * std::numbers::pi * y;
  return {1 + 0.5 * std::sin(7 * x + 5 * y * y),
          1 + 0.2 * std::cos(3 * x - 4 * y),
          {std::sin(a) * std::cos(b), -std::cos(a) * std::sin(b)}};
}

/// A lattice of Taylor-Green vortices. It is unstable, so rounding errors grow exponentially.
Gas vortices(double x, double y) {
  constexpr double kSpeed = 1.35;
  const double a = 5 * std::numbers::pi * x;
  const double b = 5 * std::numbers::pi * y;
  return {1,
          1 + 0.25 * kSpeed * kSpeed * (std::cos(2 * a) + std::cos(2 * b)),
          {kSpeed * std::sin(a) * std::cos(b), -kSpeed * std::cos(a) * std::sin(b)}};
}

}  // namespace

void load_deck(State& state, std::string_view name) {
  const std::map<std::string_view, Gas (*)(double, double)> decks{
      {"sod-x", sod_x}, {"sod-y", sod_y}, {"blast", blast}, {"swirl", swirl}, {"vortices", vortices}};
  const auto deck = decks.find(name);
  if (deck == decks.end()) throw std::invalid_argument("there is no deck '" + std::string(name) + "'");

  const Mesh& mesh = state.mesh;
  const auto gas_at = [&](const Field& field, Index at) {
    const auto position = [&](Axis axis) {
      return (mesh.offset()[axis] + at[axis] + 0.5 * (1 - field.stagger()[axis])) * mesh.spacing(axis);
    };
    return deck->second(position(X), position(Y));
  };
  for (const Index cell : state.density.indices()) {
    const Gas gas = gas_at(state.density, cell);
    state.density[cell] = gas.density;
    state.energy[cell] = gas.pressure / (kGamma - 1);
  }
  for (const Axis axis : kAxes) {
    Field& velocity = state.velocity[axis];
    for (const Index face : velocity.indices()) {
      const bool is_wall = (mesh.offset() + face)[axis] % mesh.global_cells()[axis] == 0;
      velocity[face] = is_wall ? 0 : gas_at(velocity, face).velocity[axis];
    }
  }
}

}  // namespace hydro
