#pragma once

// The calls that the probes for mdspan, Kokkos and Eigen all make, so that they share one golden.

#include <assay/assay.hpp>
#include <cstdio>
#include <cstdlib>

inline constexpr int kRows = 4;
inline constexpr int kColumns = 5;

/// The first argument is added to the cell in row 2 and column 3.
inline double error_from(int count, char** arguments) { return count > 1 ? std::atof(arguments[1]) : 0; }

inline double right_value(int row, int column) { return 10 * row + column; }

/// `cell(row, column)` refers to an element of `whole`. `inner` leaves out its outer cells, and `column` is
/// its column 3. Prints the cell with the error after each call that may overwrite it.
template <class Cell, class Whole, class Inner, class Column>
void check_matrix(const char* name, double error, Cell cell, Whole&& whole, Inner&& inner, Column&& column) {
  const auto refill = [&] {
    for (int i = 0; i < kRows * kColumns; ++i)
      cell(i / kColumns, i % kColumns) = right_value(i / kColumns, i % kColumns);
    cell(2, 3) += error;
  };
  const auto show = [&] {
    std::printf("%g ", cell(2, 3));
    refill();
  };
  refill();
  const assay::Scope scope(name);
  assay::check("whole", whole);
  assay::check("shaped", whole, {kRows, kColumns});
  assay::input("inner", inner);
  show();
  assay::output("column", column);
  show();
  assay::Layout cells;
  cells.ghosts = 1;
  assay::output("ghosts", whole, cells);
  show();
}
