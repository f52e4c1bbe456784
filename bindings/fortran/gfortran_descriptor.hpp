#pragma once

// How gfortran 12 and later pass an argument of assumed type and rank. It is declared here so that a build
// needs no gfortran; tests/languages/gfortran_descriptor_check.cpp holds it to that compiler's header.

#include <cstddef>
#include <cstdint>

namespace assay::fortran {

struct GfortranDescriptor {
  struct Axis {
    std::ptrdiff_t lower_bound;
    /// -1 for the last axis of an assumed-size array.
    std::ptrdiff_t extent;
    std::ptrdiff_t stride_bytes;
  };
  enum Type : std::uint8_t { Integer = 1, Logical = 2, Real = 3, Complex = 4, Character = 5 };

  void* first;
  std::size_t element_bytes;
  int version;
  std::int8_t rank;
  std::int8_t attribute;
  std::uint8_t type;
  std::uint8_t kind;

  /// They follow it in memory.
  [[nodiscard]] const Axis* axes() const { return reinterpret_cast<const Axis*>(this + 1); }
};

}  // namespace assay::fortran
