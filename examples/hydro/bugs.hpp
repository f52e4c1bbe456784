#pragma once

// Mistakes that people make when they port a solver. `--bug` switches them on, and the solver asks for each
// one with `has`, on the line where the mistake would be made.

#include <array>
#include <bitset>
#include <string_view>

#include "field.hpp"

namespace hydro {

enum class Bug : unsigned {
  FloatLiteral,
  ShortLoop,
  SwappedIndices,
  WrongCoefficient,
  MissingElse,
  ShiftedStore,
  LocalTimeStep,
  MissingTerm,
  DroppedExchange,
  WrongSpacing,
  WrongNeighbour,
  WrongSign,
  FloatTemporary,
  ShallowExchange,
  ColdWall,
  Uninitialised,
  StickyWall,
  NotCopiedBack,
  NoRemainderLoop,
  LostUpdate,
};

struct BugDescription {
  Bug bug;
  std::string_view name;
  /// The scope that fails under `assay verify --resync`.
  std::string_view kernel;
  /// The `cause` of a finding that is true of this bug, or "none". Where a second cause is also true, it
  /// follows a comma.
  std::string_view cause;
  std::string_view mistake;
};

// clang-format off
inline constexpr std::array<BugDescription, 20> kBugs{{
  {Bug::FloatLiteral,     "float-literal",     "equation_of_state", "single_precision", "gamma is written 1.4F"},
  {Bug::ShortLoop,        "short-loop",        "equation_of_state", "bounds,stale",     "each rank skips its last row"},
  {Bug::SwappedIndices,   "swapped-indices",   "equation_of_state", "layout",           "the sound speed is stored column by column"},
  {Bug::WrongCoefficient, "wrong-coefficient", "viscosity",         "constant",         "the viscosity is 25% too high"},
  {Bug::MissingElse,      "missing-else",      "viscosity",         "stale",            "cells that expand keep their old viscosity"},
  {Bug::ShiftedStore,     "shifted-store",     "viscosity",         "layout",           "each result is stored one cell further along x"},
  {Bug::LocalTimeStep,    "local-time-step",   "time_step",         "ranks_disagree",   "the time step is not reduced over the ranks"},
  {Bug::MissingTerm,      "missing-term",      "time_step",         "none",             "the time step ignores the speed of the flow"},
  {Bug::DroppedExchange,  "dropped-exchange",  "accelerate",        "halo",             "the pressure's halo is not exchanged"},
  {Bug::WrongSpacing,     "wrong-spacing",     "accelerate",        "constant",         "the gradient along y is divided by dx"},
  {Bug::WrongNeighbour,   "wrong-neighbour",   "accelerate",        "none",             "a face takes the density of one of its cells, not the mean"},
  {Bug::WrongSign,        "wrong-sign",        "compress",          "constant",         "compression cools the gas"},
  {Bug::FloatTemporary,   "float-temporary",   "compress",          "single_precision", "the work is held in a float"},
  {Bug::ShallowExchange,  "shallow-exchange",  "fluxes",            "halo",             "one layer of the energy's halo is exchanged, not two"},
  {Bug::ColdWall,         "cold-wall",         "fluxes",            "boundary",         "the energy behind the wall at x = 0 is zero"},
  {Bug::Uninitialised,    "uninitialised",     "fluxes",            "unwritten",        "the energy flux of a face at rest is never set"},
  {Bug::StickyWall,       "sticky-wall",       "advect_momentum",   "boundary",         "the wall at y = 0 reverses the velocity along it"},
  {Bug::NotCopiedBack,    "not-copied-back",   "advect_momentum",   "stale",            "the new y velocity stays in its work array"},
  {Bug::NoRemainderLoop,  "no-remainder-loop", "advect_cells",      "bounds,stale",     "rows are done 8 cells at a time, and the rest is left"},
  {Bug::LostUpdate,       "lost-update",       "advect_cells",      "race",             "some cells lose the mass that one face adds"},
}};
// clang-format on

using BugSet = std::bitset<kBugs.size()>;
inline BugSet active_bugs;

inline bool has(Bug bug) { return active_bugs[static_cast<unsigned>(bug)]; }

inline double as_float(double value) { return static_cast<float>(value); }

/// What a debugging allocator leaves in new memory: every byte is 0xCD.
inline constexpr double kUninitialised = -0x1.DCDCDCDCDCDCDp+221;

/// Where `at` lies in memory if the block is taken to be stored column by column.
inline Index column_major(Index at, Index extent) {
  const int position = at.x * extent.y + at.y;
  return {position % extent.x, position / extent.x};
}

/// Stands in for two threads that add to a cell at once. It picks about one cell in 60, and the same cells
/// in every run, so that tests are repeatable.
inline bool threads_collide(Index global) {
  const unsigned hash =
      (static_cast<unsigned>(global.x) * 7919U + static_cast<unsigned>(global.y)) * 0x9E3779B1U;
  return ((hash ^ (hash >> 15U)) * 0x85EBCA6BU >> 16U) % 60 == 0;
}

}  // namespace hydro
