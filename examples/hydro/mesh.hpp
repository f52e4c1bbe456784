#pragma once

// The unit square, closed by four walls, divided into cells and shared out among a 2-D grid of ranks.

#include <mpi.h>

#include <assay/layout.hpp>

#include "field.hpp"

namespace hydro {

enum class Side { Low, High };

class Mesh {
 public:
  /// Collective. MPI chooses the grid of ranks if `ranks` is 0 along both axes. Throws if the grid does not
  /// fit the communicator or the cells.
  Mesh(Index global_cells, Index ranks);

  Index global_cells() const { return global_cells_; }
  /// This rank's cells, and the global index of the first one.
  Index local_cells() const { return local_cells_; }
  Index offset() const { return offset_; }
  double spacing(Axis axis) const { return 1.0 / global_cells_[axis]; }

  /// Tells Assay where this rank's part of a field lies, and how many layers of ghosts a kernel reads.
  assay::Layout cells(int halo = 0) const { return layout({}, halo); }
  assay::Layout faces(Axis axis, int halo = 0) const { return layout(unit(axis), halo); }

  /// Copies `depth` layers of ghosts from the two neighbours along an axis. Collective.
  void exchange(Field& field, Axis axis, int depth) const;
  /// Fills the ghosts behind a wall with the mirror image of the field times `sign`, if this rank has that
  /// wall.
  void reflect(Field& field, Axis axis, Side side, double sign) const;

  /// Collective.
  double min_over_ranks(double value) const;
  double sum_over_ranks(double value) const;

 private:
  assay::Layout layout(Index stagger, int halo) const;
  /// `MPI_PROC_NULL` at a wall.
  int neighbour(Axis axis, Side side) const;

  Index global_cells_;
  Index local_cells_;
  Index offset_;
  MPI_Comm grid_ = MPI_COMM_NULL;
};

}  // namespace hydro
