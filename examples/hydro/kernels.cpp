// A line with `has(Bug::...)` holds a mistake that can be switched on. Without those lines, this is the
// solver.

#include "kernels.hpp"

#include <algorithm>
#include <cmath>

#include "bugs.hpp"
#include "rounding.hpp"

namespace hydro::kernels {
namespace {

constexpr double kCourantNumber = 0.8;
constexpr double kLinearViscosity = 0.1;
constexpr double kQuadraticViscosity = 1;

/// The change from the low face of a cell to its high face.
double across(const FaceFields& faces, Axis axis, Index cell) {
  return faces[axis][cell + unit(axis)] - faces[axis][cell];
}

/// The mean of the value at `at` and the one before it along an axis.
double mean_before(const Field& field, Axis axis, Index at) {
  return 0.5 * (field[at - unit(axis)] + field[at]);
}

/// Van Leer's slope: the harmonic mean of the differences on both sides. It is 0 at a peak or a trough, so
/// that advection makes no new ones.
double limited_slope(const Field& field, Axis axis, Index at) {
  const double below = field[at] - field[at - unit(axis)];
  const double above = field[at + unit(axis)] - field[at];
  return below * above > 0 ? divide(2 * below * above, below + above) : 0;
}

/// The mean value of what flows in between `at` and the point before it. `courant` is the signed share of a
/// cell that flows. This reads two points upwind, and so needs two layers of ghosts.
double upwind_value(const Field& field, Axis axis, Index at, double courant) {
  const Index donor = courant > 0 ? at - unit(axis) : at;
  const double distance = 0.5 * ((courant > 0 ? 1 : -1) - courant);
  return multiply_add(distance, limited_slope(field, axis, donor), field[donor]);
}

/// The velocity that flows along `axis` into the volume round a face. The volumes on both sides must get the
/// same value for momentum to be conserved, so it depends only on the side that they share.
double carried_velocity(const State& s, Axis component, Axis axis, Index face) {
  const double speed = mean_before(s.velocity[axis], component, face);
  const double flux = mean_before(s.mass_flux[axis], component, face);
  const double courant = std::copysign(divide(speed * s.dt, s.mesh.spacing(axis)), flux);
  return upwind_value(s.velocity[component], axis, face, courant);
}

}  // namespace

void equation_of_state(State& s) {
  const double gamma = has(Bug::FloatLiteral) ? as_float(kGamma) : kGamma;
  Indices cells = s.density.indices();
  if (has(Bug::ShortLoop)) --cells.extent.y;
  for (const Index cell : cells) {
    s.pressure[cell] = (gamma - 1) * s.energy[cell];
    const Index stored = has(Bug::SwappedIndices) ? column_major(cell, s.density.extent()) : cell;
    s.sound_speed[stored] = std::sqrt(divide(gamma * s.pressure[cell], s.density[cell]));
  }
}

void viscosity(State& s) {
  for (const Index cell : s.density.indices()) {
    const double closing_speed = -(across(s.velocity, X, cell) + across(s.velocity, Y, cell));
    const double speed =
        multiply_add(kQuadraticViscosity, closing_speed, kLinearViscosity * s.sound_speed[cell]);
    double& result = s.viscosity[has(Bug::ShiftedStore) ? cell + unit(X) : cell];
    if (closing_speed > 0) {
      result = s.density[cell] * closing_speed * speed;
      if (has(Bug::WrongCoefficient)) result *= 1.25;
    } else if (!has(Bug::MissingElse)) {
      result = 0;
    }
  }
}

void time_step(State& s) {
  double dt = 1;
  for (const Index cell : s.density.indices()) {
    double crossings_per_time = 0;
    for (const Axis axis : kAxes) {
      double flow = std::max(std::abs(s.velocity[axis][cell]), std::abs(s.velocity[axis][cell + unit(axis)]));
      if (has(Bug::MissingTerm)) flow = 0;
      const double diffusion = 2 * kQuadraticViscosity * std::max(-across(s.velocity, axis, cell), 0.0);
      crossings_per_time += divide(add(s.sound_speed[cell], flow, diffusion), s.mesh.spacing(axis));
    }
    dt = std::min(dt, divide(kCourantNumber, crossings_per_time));
  }
  s.dt = has(Bug::LocalTimeStep) ? dt : s.mesh.min_over_ranks(dt);
}

void accelerate(State& s) {
  for (const Axis axis : kAxes) {
    const double spacing = s.mesh.spacing(has(Bug::WrongSpacing) ? X : axis);
    for (const Index face : s.velocity[axis].indices()) {
      const Index before = face - unit(axis);
      const double push = (s.pressure[before] - s.pressure[face]) + (s.viscosity[before] - s.viscosity[face]);
      const double density = has(Bug::WrongNeighbour) ? s.density[face] : mean_before(s.density, axis, face);
      s.velocity[axis][face] = multiply_add(s.dt, divide(push, density * spacing), s.velocity[axis][face]);
    }
  }
}

void compress(State& s) {
  for (const Index cell : s.density.indices()) {
    const double expansion = s.dt * (divide(across(s.velocity, X, cell), s.mesh.spacing(X)) +
                                     divide(across(s.velocity, Y, cell), s.mesh.spacing(Y)));
    // The divisor makes this the work of the pressure at the middle of the step.
    double work =
        divide(expansion * (s.pressure[cell] + s.viscosity[cell]), 1 + 0.5 * (kGamma - 1) * expansion);
    if (has(Bug::WrongSign)) work = -work;
    if (has(Bug::FloatTemporary)) work = as_float(work);
    s.energy[cell] -= work;
  }
}

void fluxes(State& s) {
  for (const Axis axis : kAxes) {
    for (const Index face : s.velocity[axis].indices()) {
      const double courant = divide(s.velocity[axis][face] * s.dt, s.mesh.spacing(axis));
      s.mass_flux[axis][face] = courant * upwind_value(s.density, axis, face, courant);
      s.energy_flux[axis][face] = courant * upwind_value(s.energy, axis, face, courant);
      if (has(Bug::Uninitialised) && courant == 0) s.energy_flux[axis][face] = kUninitialised;
    }
  }
}

// The volume round a face is half of each of its two cells, so its mass and its fluxes are means of theirs.
// Mass and momentum then move together, and a uniform velocity stays uniform.
void advect_momentum(State& s) {
  FaceFields result = s.velocity;
  for (const Axis component : kAxes) {
    const Field& velocity = s.velocity[component];
    for (const Index face : velocity.indices()) {
      std::array<double, 2> mass_gain{};
      std::array<double, 2> momentum_gain{};
      for (const Axis axis : kAxes) {
        const Index next = face + unit(axis);
        const double in = mean_before(s.mass_flux[axis], component, face);
        const double out = mean_before(s.mass_flux[axis], component, next);
        mass_gain[axis] = in - out;
        momentum_gain[axis] = in * carried_velocity(s, component, axis, face) -
                              out * carried_velocity(s, component, axis, next);
      }
      const double mass = mean_before(s.density, component, face);
      result[component][face] = divide(add(mass * velocity[face], momentum_gain[X], momentum_gain[Y]),
                                       add(mass, mass_gain[X], mass_gain[Y]));
    }
  }
  s.velocity[X] = result[X];
  if (!has(Bug::NotCopiedBack)) s.velocity[Y] = result[Y];
}

void advect_cells(State& s) {
  Indices cells = s.density.indices();
  if (has(Bug::NoRemainderLoop)) cells.extent.x -= cells.extent.x % 8;
  for (const Index cell : cells) {
    s.density[cell] = add(s.density[cell], -across(s.mass_flux, X, cell), -across(s.mass_flux, Y, cell));
    s.energy[cell] = add(s.energy[cell], -across(s.energy_flux, X, cell), -across(s.energy_flux, Y, cell));
    if (has(Bug::LostUpdate) && threads_collide(s.mesh.offset() + cell))
      s.density[cell] -= s.mass_flux[X][cell];
  }
}

}  // namespace hydro::kernels
